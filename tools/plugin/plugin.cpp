// The plug-in that `mpdata flags` gives to clang and lld.
#include "tools/plugin/passes.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/Instrumentation/MemProfUse.h>

using namespace llvm;

namespace {

// NOLINTNEXTLINE(cert-err58-cpp): built without exceptions
cl::opt<std::string> profile("mpdata-match-again", cl::desc("The file of -fmemory-profile-use"));

// A call that inlining turns into an invoke drops what matching gave it, so a compile matches
// again.
void end_compile(ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase phase) {
    if (profile.empty() || level == OptimizationLevel::O0)
        return;
    passes.addPass(MemProfUsePass(profile));
    if (phase == ThinOrFullLTOPhase::ThinLTOPreLink)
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
