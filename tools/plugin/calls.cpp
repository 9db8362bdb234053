// LLVM rewrites a call that stands in for ours, so all of its options still apply.
#include "tools/plugin/passes.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SimplifyLibCalls.h>

using namespace llvm;

namespace {

// The hinted call, inserted before the marked one; null if LLVM gives it no hint.
CallInst *hinted_call_for(CallBase *marked, const TargetLibraryInfo &library) {
    Function &function = *marked->getFunction();
    OptimizationRemarkEmitter remarks(&function, nullptr);
#if LLVM_VERSION_MAJOR >= 20
    LibCallSimplifier simplifier(function.getDataLayout(), &library, nullptr, nullptr, nullptr,
                                 remarks, nullptr, nullptr);
#else
    LibCallSimplifier simplifier(function.getDataLayout(), &library, nullptr, remarks, nullptr,
                                 nullptr);
#endif
    auto *invoke = dyn_cast<InvokeInst>(marked);
    CallInst *stand_in =
        invoke ? createCallMatchingInvoke(invoke) : cast<CallInst>(marked->clone());
    stand_in->insertBefore(marked->getIterator());
    IRBuilder<> builder(stand_in);
    auto *hinted = cast_or_null<CallInst>(simplifier.optimizeCall(stand_in, builder));
    stand_in->eraseFromParent();
    return hinted;
}

bool pass_hint(CallBase *marked, const TargetLibraryInfo &library) {
    CallBase *hinted = hinted_call_for(marked, library);
    if (!hinted)
        return false;
    if (auto *invoke = dyn_cast<InvokeInst>(marked)) {
        CallBase *call = hinted;
        hinted = IRBuilder<>(invoke).CreateInvoke(call->getCalledFunction(),
                                                  invoke->getNormalDest(), invoke->getUnwindDest(),
                                                  SmallVector<Value *, 4>(call->args()));
        hinted->setCallingConv(call->getCallingConv());
        call->eraseFromParent();
    }
    hinted->copyMetadata(*marked);
    marked->replaceAllUsesWith(hinted);
    marked->eraseFromParent();
    return true;
}

SmallVector<CallBase *> marked_calls(Function &function) {
    SmallVector<CallBase *> found;
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (call && call->hasFnAttr("memprof") && call->getCalledFunction())
            found.push_back(call);
    }
    return found;
}

} // namespace

bool pass_hints(Function &function, const TargetLibraryInfo &library) {
    bool has_changed = false;
    for (CallBase *call : marked_calls(function)) {
        if (!call->getCalledFunction()->getName().contains("hot_cold"))
            has_changed |= pass_hint(call, library);
    }
    return has_changed;
}

void postpone_ambiguous_hints(Module &module) {
    for (Function &function : module) {
        for (CallBase *call : marked_calls(function)) {
            if (call->hasMetadata(LLVMContext::MD_memprof))
                call->removeFnAttr("memprof");
        }
    }
}
