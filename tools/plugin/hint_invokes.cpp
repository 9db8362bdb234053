// A plug-in for lld. LLVM passes a hint to operator new only where that is a plain call. Wherever a
// destructor or a handler is pending it is an invoke, which loses its hint without a word. This has
// LLVM rewrite a call that stands in for the invoke, so all of its options still apply.
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SimplifyLibCalls.h>

namespace {

using namespace llvm;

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

void add_pass(PassBuilder &builder) {
    builder.registerPeepholeEPCallback(
        [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(HintInvokes()); });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "mpdata-hint-invokes", "1", add_pass};
}
