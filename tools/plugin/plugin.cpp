// A plug-in for clang and lld. Wherever a destructor or a handler is pending, a call is an invoke,
// and LLVM loses hints there twice, without a word:
// - A call that becomes an invoke by inlining drops what matching gave it. So clang matches again
//   when it has finished inlining.
// - Only a plain call of operator new is given its hint. So lld rewrites a call that stands in for
//   the invoke, and all of LLVM's options still apply.
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/Instrumentation/MemProfUse.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SimplifyLibCalls.h>

namespace {

using namespace llvm;

// NOLINTNEXTLINE(cert-err58-cpp): built without exceptions
cl::opt<std::string> profile("mpdata-match-again",
                             cl::desc("The profile, as for -fmemory-profile-use"));

// The hinted call, inserted before the invoke; null if LLVM gives it no hint.
CallInst *hinted_call_for(InvokeInst *invoke, FunctionAnalysisManager &analyses) {
    Function &function = *invoke->getFunction();
    OptimizationRemarkEmitter remarks(&function);
    LibCallSimplifier simplifier(function.getDataLayout(),
                                 &analyses.getResult<TargetLibraryAnalysis>(function), nullptr,
                                 nullptr, nullptr, remarks, nullptr, nullptr);
    CallInst *stand_in = createCallMatchingInvoke(invoke);
    stand_in->insertBefore(invoke->getIterator());
    IRBuilder<> builder(stand_in);
    auto *hinted = cast_or_null<CallInst>(simplifier.optimizeCall(stand_in, builder));
    stand_in->eraseFromParent();
    return hinted;
}

bool pass_hint(InvokeInst *invoke, FunctionAnalysisManager &analyses) {
    CallInst *call = hinted_call_for(invoke, analyses);
    if (!call)
        return false;
    InvokeInst *hinted = IRBuilder<>(invoke).CreateInvoke(
        call->getCalledFunction(), invoke->getNormalDest(), invoke->getUnwindDest(),
        SmallVector<Value *, 4>(call->args()));
    hinted->setCallingConv(call->getCallingConv());
    hinted->copyMetadata(*invoke);
    invoke->replaceAllUsesWith(hinted);
    invoke->eraseFromParent();
    call->eraseFromParent();
    return true;
}

struct HintInvokes : PassInfoMixin<HintInvokes> {
    static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
        bool has_changed = false;
        for (BasicBlock &block : function) {
            auto *invoke = dyn_cast<InvokeInst>(block.getTerminator());
            if (invoke && invoke->hasFnAttr("memprof") && invoke->getCalledFunction())
                has_changed |= pass_hint(invoke, analyses);
        }
        return has_changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }
};

// The link finds a local function as the target of an indirect call only by the name that PGO
// would have attached to it.
struct NameLocals : PassInfoMixin<NameLocals> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
        for (Function &function : module) {
            if (function.hasLocalLinkage() && function.hasAddressTaken())
                createPGOFuncNameMetadata(function, getIRPGOFuncName(function));
        }
        return PreservedAnalyses::all();
    }
};

void add_passes(PassBuilder &builder) {
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase) {
            if (profile.empty() || level == OptimizationLevel::O0)
                return;
            passes.addPass(MemProfUsePass(profile));
            passes.addPass(NameLocals());
        });
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(HintInvokes()); });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "mpdata", "1", add_passes};
}
