// LLVM rewrites a call that stands in for the invoke, so all of its options still apply.
#include "tools/plugin/passes.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SimplifyLibCalls.h>

using namespace llvm;

namespace {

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

} // namespace

PreservedAnalyses HintInvokes::run(Function &function, FunctionAnalysisManager &analyses) {
    bool has_changed = false;
    for (BasicBlock &block : function) {
        auto *invoke = dyn_cast<InvokeInst>(block.getTerminator());
        if (invoke && invoke->hasFnAttr("memprof") && invoke->getCalledFunction())
            has_changed |= pass_hint(invoke, analyses);
    }
    return has_changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
