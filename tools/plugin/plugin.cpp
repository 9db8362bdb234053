// The plug-in that `mpdata flags` gives to clang and lld: where each of its steps runs.
#include "tools/plugin/passes.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#if __has_include(<llvm/Transforms/Instrumentation/MemProfUse.h>)
#include <llvm/Transforms/Instrumentation/MemProfUse.h>
#else
#include <llvm/Transforms/Instrumentation/MemProfiler.h>
#endif

#if MPDATA_SEES_CODE_GENERATION
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Pass.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>
#endif

using namespace llvm;

namespace {

// NOLINTNEXTLINE(cert-err58-cpp): built without exceptions
cl::opt<std::string> profile("mpdata-match-again", cl::desc("The file of -fmemory-profile-use"));

cl::Option *llvm_option(StringRef name) {
    return cl::getRegisteredOptions().lookup(name);
}

class ModuleStep : public PassInfoMixin<ModuleStep> {
    void (*step)(Module &);

  public:
    explicit ModuleStep(void (*to_run)(Module &)) : step(to_run) {
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
        step(module);
        return PreservedAnalyses::none();
    }
};

struct PassHints : PassInfoMixin<PassHints> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
        return pass_hints(function, analyses.getResult<TargetLibraryAnalysis>(function))
                   ? PreservedAnalyses::none()
                   : PreservedAnalyses::all();
    }
};

void finish_compile(Module &module) {
    // clang gives this flag to every module that it prepares for either kind of LTO.
    bool is_for_lto = module.getModuleFlag("EnableSplitLTOUnit") != nullptr;
    const cl::Option *reports = llvm_option("memprof-report-hinted-sizes");
    report_compile(module, is_for_lto, reports && reports->getNumOccurrences());
    if (is_for_lto)
        expose_targets(module);
}

// Only a compile from source has a start. -ffat-lto-objects ends it twice, and generates code.
bool is_compiling = false, has_ended = false;

void start_compile(ModulePassManager &, OptimizationLevel) {
    is_compiling = !profile.empty();
    has_ended = false;
    // The compile flags have this for a distributed back end. Here it would settle hints before the
    // link can clone, and leave objects that link only with our allocator.
    if (cl::Option *passing = is_compiling ? llvm_option("optimize-hot-cold-new") : nullptr)
        passing->addOccurrence(0, passing->ArgStr, "false");
}

// A call that inlining turns into an invoke drops what matching gave it, so a compile matches
// again.
void end_compile(ModulePassManager &passes, OptimizationLevel level) {
    if (!is_compiling || has_ended)
        return;
    has_ended = true;
    if (level == OptimizationLevel::O0)
        return passes.addPass(ModuleStep([](Module &module) { report_unoptimised(module); }));
    passes.addPass(MemProfUsePass(profile));
    passes.addPass(ModuleStep(finish_compile));
}

// Later releases tell some callbacks the phase of LTO, hence `auto...`.
void add_passes(PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(start_compile);
    builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, OptimizationLevel level,
                                               auto...) { end_compile(passes, level); });
    builder.registerPipelineEarlySimplificationEPCallback(
        [](ModulePassManager &passes, auto...) { passes.addPass(ModuleStep(restore_targets)); });
    builder.registerFullLinkTimeOptimizationEarlyEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) {
            passes.addPass(ModuleStep(restore_targets));
            passes.addPass(ModuleStep(postpone_ambiguous_hints));
        });
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(PassHints()); });
}

#if MPDATA_SEES_CODE_GENERATION
struct FinishLink : ModulePass {
    static inline char identity;

    FinishLink() : ModulePass(identity) {
    }

    StringRef getPassName() const override {
        return "Pass the remaining MemProf hints on";
    }

    bool runOnModule(Module &module) override {
        TargetLibraryInfoImpl library(module.getTargetTriple());
        bool has_changed = false;
        for (Function &function : module) {
            if (!function.isDeclaration())
                has_changed |= pass_hints(function, TargetLibraryInfo(library, &function));
        }
        report_link(module);
        return has_changed;
    }
};

// NOLINTNEXTLINE(cert-err58-cpp): built without exceptions
RegisterTargetPassConfigCallback before_code_generation([](TargetMachine &, PassManagerBase &passes,
                                                           TargetPassConfig *) {
    if (!is_compiling)
        passes.add(new FinishLink);
});
#endif

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    PassPluginLibraryInfo info{};
    info.APIVersion = LLVM_PLUGIN_API_VERSION;
    info.PluginName = "mpdata";
    info.PluginVersion = "1";
    info.RegisterPassBuilderCallbacks = add_passes;
    return info;
}
