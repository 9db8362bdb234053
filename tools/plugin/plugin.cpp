// The plug-in that `mpdata flags` gives to clang and lld.
#include "tools/plugin/passes.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/Instrumentation/MemProfUse.h>

using namespace llvm;

namespace {

// NOLINTNEXTLINE(cert-err58-cpp): built without exceptions
cl::opt<std::string> profile("mpdata-match-again", cl::desc("The file of -fmemory-profile-use"));

// Not a diagnostic, which -Werror would make fatal. `mpdata audit` looks for its first words.
void warn(const char *cause) {
    errs() << std::string("mpdata plug-in: no hint can arrive from this file: ") + cause + "\n";
}

struct CheckBuiltins : PassInfoMixin<CheckBuiltins> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        if (any_of(module,
                   [](Function &function) { return function.hasFnAttribute("no-builtins"); }))
            warn("it is compiled with -fno-builtin or -ffreestanding");
        return PreservedAnalyses::all();
    }
};

// A call that inlining turns into an invoke drops what matching gave it, so a compile matches
// again.
void end_compile(ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
    if (profile.empty())
        return;
    if (level == OptimizationLevel::O0)
        return warn("it is compiled without -O1 or higher");
    if (phase != ThinOrFullLTOPhase::ThinLTOPreLink)
        return warn("a later option undoes -flto=thin");
    passes.addPass(CheckBuiltins());
    passes.addPass(MemProfUsePass(profile));
    passes.addPass(ExposeTargets());
}

void add_passes(PassBuilder &builder) {
    builder.registerOptimizerLastEPCallback(end_compile);
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
            passes.addPass(RestoreTargets());
        });
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(HintInvokes()); });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "mpdata", "1", add_passes};
}
