// The link sends an indirect call to a clone only if it has imported the target, and knows its
// name.
#include "tools/plugin/passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/ProfileData/InstrProf.h>

using namespace llvm;

namespace {

constexpr const char *was_noinline = "mpdata-noinline";
constexpr uint32_t most_targets = 64;
constexpr uint64_t unknown_count = UINT64_MAX;

// Returns whether the function lies on a stack that the link may clone. Functions that are listed
// with an entry count are imported up to a hundred times the usual size.
bool ask_for_imports(Function &function) {
    DenseSet<GlobalValue::GUID> imports = function.getImportGUIDs();
    size_t known = imports.size();
    bool is_on_stack = false;
    for (Instruction &call : instructions(function)) {
        if (!call.hasMetadata(LLVMContext::MD_callsite))
            continue;
        is_on_stack = true;
        uint64_t total = 0;
        for (auto target :
             getValueProfDataFromInst(call, IPVK_IndirectCallTarget, most_targets, total))
            imports.insert(target.Value);
    }
    if (imports.size() > known) {
        auto count = function.getEntryCount();
        function.setEntryCount(count ? count->getCount() : unknown_count, Function::PCT_Real,
                               &imports);
    }
    return is_on_stack;
}

} // namespace

PreservedAnalyses ExposeTargets::run(Module &module, ModuleAnalysisManager &) {
    for (Function &function : module) {
        if (!ask_for_imports(function))
            continue;
        if (function.hasLocalLinkage())
            createPGOFuncNameMetadata(function, getIRPGOFuncName(function));
        if (function.hasFnAttribute(Attribute::NoInline) && !function.hasOptNone()) {
            function.removeFnAttr(Attribute::NoInline);
            function.addFnAttr(was_noinline);
            function.addFnAttr("function-inline-cost", "1000000000"); // for a link without us
        }
    }
    return PreservedAnalyses::none();
}

PreservedAnalyses RestoreTargets::run(Module &module, ModuleAnalysisManager &) {
    for (Function &function : module) {
        if (function.hasFnAttribute(was_noinline))
            function.addFnAttr(Attribute::NoInline);
    }
    return PreservedAnalyses::all();
}
