// What LLVM's own reports leave out: whether a hint that it claims ends up in the code.
#include "tools/plugin/passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/MD5.h>

#include <atomic>

using namespace llvm;

namespace {

constexpr const char *audited_mark = "mpdata.audited";
constexpr uint64_t first_warm_hint = 128;

// In one write, as jobs and threads share the log. Not a diagnostic, which -Werror would make
// fatal.
void say(const Twine &text) {
    errs() << ("mpdata plug-in: " + text + "\n").str();
}

std::string quoted(StringRef text) {
    std::string escaped;
    raw_string_ostream stream(escaped);
    printEscapedString(text, stream);
    return '"' + escaped + '"';
}

std::string name_of(const Module &module) {
    return quoted(module.getSourceFileName());
}

void say_hopeless(const Module &module, const char *cause) {
    say(Twine("no hint can arrive from this file: ") + cause + " (" + name_of(module) + ")");
}

bool is_new(const Function *function) {
    StringRef name = function ? function->getName() : "";
    return name.starts_with("_Znw") || name.starts_with("_Zna") ||
           name.starts_with("__size_returning_new");
}

template <typename Test>
SmallVector<const CallBase *> calls_of_new(const Module &module, Test test) {
    SmallVector<const CallBase *> found;
    for (const Function &function : module) {
        if (function.hasAvailableExternallyLinkage())
            continue;
        for (const Instruction &instruction : instructions(function)) {
            const auto *call = dyn_cast<CallBase>(&instruction);
            if (call && is_new(call->getCalledFunction()) && test(*call))
                found.push_back(call);
        }
    }
    return found;
}

bool is_marked_cold(const CallBase &call) {
    return call.getFnAttr("memprof").getValueAsString() == "cold";
}

// At once, or if the link clones it.
bool may_become_cold(const CallBase &call) {
    return is_marked_cold(call) || call.hasMetadata(LLVMContext::MD_memprof);
}

// A hint that is no constant belongs to calls with different hints, which were merged.
bool passes_cold_hint(const CallBase &call) {
    if (!call.getCalledFunction()->getName().contains("hot_cold") || call.arg_empty())
        return false;
    const auto *hint = dyn_cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1));
    return !hint || hint->getValue().ult(first_warm_hint);
}

// Null if nothing in the call itself keeps LLVM from passing a hint.
const char *obstacle_of(const CallBase &call) {
    if (call.getFunction()->hasFnAttribute("no-builtins"))
        return "it is compiled with -fno-builtin or -ffreestanding, or has the attribute "
               "no_builtin";
    return call.isNoBuiltin() ? "it calls operator new by name" : nullptr;
}

// The profile knows clones and the parts of a coroutine by the name of their origin. Any other dot
// belongs to the name, as in __cxx_global_var_init.1 and _GLOBAL__sub_I_main.cpp.
std::string guid_of(StringRef name) {
    for (StringRef clone : {".llvm.", ".memprof.", ".specialized.", ".part.", ".cold."})
        name = name.split(clone).first;
    for (StringRef part : {".resume", ".destroy", ".cleanup"})
        name.consume_back(part);
    return utostr(MD5Hash(name));
}

// " GUID:OFFSET:COLUMN" for each, innermost first.
std::string frames_of(const CallBase &call) {
    const DILocation *place = call.getDebugLoc().get();
    std::string frames = place ? "" : " " + guid_of(call.getFunction()->getName()) + ":0:0";
    for (; place; place = place->getInlinedAt()) {
        const DISubprogram &function = *place->getScope()->getSubprogram();
        StringRef name = function.getLinkageName();
        frames += " " + guid_of(name.empty() ? function.getName() : name) + ":" +
                  utostr(place->getLine() - function.getLine()) + ":" + utostr(place->getColumn());
    }
    return frames;
}

void say_dropped(const CallBase &call, const char *cause) {
    const DILocation *place = call.getDebugLoc().get();
    std::string source = place ? quoted(place->getFilename()) + ", line " + utostr(place->getLine())
                               : name_of(*call.getModule());
    say("a cold hint is dropped at" + frames_of(call) + " (" + source + "): " + cause);
}

} // namespace

void report_unoptimised(const Module &module) {
    if (!calls_of_new(module, [](const CallBase &) { return true; }).empty())
        say_hopeless(module, "it is compiled without -O1 or higher");
}

void report_compile(Module &module, bool is_for_lto, bool is_audited) {
    auto calls = calls_of_new(module, may_become_cold);
    if (!is_for_lto) {
        const char *cause = "a later option undoes -flto=thin";
        if (!calls.empty())
            say_hopeless(module, cause);
        for (const CallBase *call : calls) {
            if (is_audited)
                say_dropped(*call, cause);
        }
        return;
    }
    if (!calls.empty() && all_of(calls, [](const CallBase *call) { return obstacle_of(*call); }))
        say_hopeless(module, obstacle_of(*calls.front()));
    if (!is_audited)
        return;
    module.getOrInsertNamedMetadata(audited_mark)->addOperand(MDNode::get(module.getContext(), {}));
    if (!calls.empty() && MPDATA_SEES_CODE_GENERATION)
        say("cold hints await the link of " + name_of(module));
}

void report_link(const Module &module) {
    if (!module.getNamedMetadata(audited_mark))
        return;
    static std::atomic<bool> has_begun{false};
    if (!has_begun.exchange(true))
        say("checking the final code");
    for (const CallBase *call : calls_of_new(module, is_marked_cold)) {
        const char *obstacle = obstacle_of(*call);
        if (!passes_cold_hint(*call))
            say_dropped(*call,
                        obstacle ? obstacle : "the link lacks a flag of 'mpdata flags link'");
    }
    for (const CallBase *call : calls_of_new(module, passes_cold_hint))
        say("a cold hint is passed at" + frames_of(*call));
}
