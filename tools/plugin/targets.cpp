// The link sends an indirect call to a clone only if it has imported the target, and knows its
// name.
#include "tools/plugin/passes.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/ProfileData/InstrProf.h>

using namespace llvm;

namespace {

constexpr const char *was_noinline = "mpdata-noinline";
constexpr uint32_t most_targets = 64;
constexpr uint64_t unknown_count = UINT64_MAX;

using Guids = DenseMap<GlobalValue::GUID, GlobalValue::GUID>;

// On one that the link may clone.
bool is_on_stack(const Function &function) {
    return any_of(instructions(function), [](const Instruction &call) {
        return call.hasMetadata(LLVMContext::MD_callsite);
    });
}

bool is_local_target(const Function &function) {
    return function.hasLocalLinkage() && function.hasAddressTaken() && is_on_stack(function);
}

// The link knows a local function by the module's source file and its name. The profile has that
// file only as debug info spells it: without "./", and after prefix maps. PGO depends on the usual
// spelling, so a module that it has named keeps that.
void spell_file_as_debug_info(Module &module) {
    auto target = find_if(module, is_local_target);
    if (target != module.end() && target->getSubprogram() &&
        none_of(module, getPGOFuncNameMetadata))
        module.setSourceFileName(target->getSubprogram()->getUnit()->getFilename());
}

// Within a file, the plain name of a target is enough, wherever the profiled build kept the source.
void name_own_targets(Instruction &call, const Guids &locals) {
    uint64_t total = 0;
    auto targets = getValueProfDataFromInst(call, IPVK_IndirectCallTarget, UINT32_MAX, total);
    bool has_changed = false;
    for (InstrProfValueData &target : targets) {
        GlobalValue::GUID own = locals.lookup(target.Value);
        if (own && none_of(targets, [&](auto other) { return other.Value == own; })) {
            target.Value = own;
            has_changed = true;
        }
    }
    if (has_changed)
        annotateValueSite(*call.getModule(), call, targets, total, IPVK_IndirectCallTarget,
                          UINT32_MAX);
}

// Functions that are listed with an entry count are imported up to a hundred times the usual size.
void ask_for_imports(Function &function, const Guids &locals) {
    DenseSet<GlobalValue::GUID> imports = function.getImportGUIDs();
    size_t known = imports.size();
    for (Instruction &call : instructions(function)) {
        if (!call.hasMetadata(LLVMContext::MD_callsite))
            continue;
        name_own_targets(call, locals);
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
}

} // namespace

void expose_targets(Module &module) {
    spell_file_as_debug_info(module);
    Guids locals;
    for (Function &function : module) {
        if (is_local_target(function))
            locals[MD5Hash(function.getName())] = function.getGUID();
    }
    for (Function &function : module) {
        if (!is_on_stack(function))
            continue;
        ask_for_imports(function, locals);
        if (function.hasLocalLinkage())
            createPGOFuncNameMetadata(function, getIRPGOFuncName(function));
        if (function.hasFnAttribute(Attribute::NoInline) && !function.hasOptNone()) {
            function.removeFnAttr(Attribute::NoInline);
            function.addFnAttr(was_noinline);
            function.addFnAttr("function-inline-cost", "1000000000"); // for a link without us
        }
    }
}

void restore_targets(Module &module) {
    for (Function &function : module) {
        if (function.hasFnAttribute(was_noinline))
            function.addFnAttr(Attribute::NoInline);
    }
}
