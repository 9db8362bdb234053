#include "ir.h"

#include <stdio.h>
#include <string.h>

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static bool function_has(LLVMValueRef function, const char *attribute) {
    return LLVMGetEnumAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                       attribute_kind(attribute));
}

static bool call_has(LLVMValueRef call, const char *attribute) {
    return LLVMGetCallSiteEnumAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                        attribute_kind(attribute));
}

static bool is_call(LLVMValueRef value) {
    return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value) || LLVMIsACallBrInst(value);
}

/* NULL for an indirect call, as one through another type is. */
static LLVMValueRef direct_callee(LLVMValueRef call) {
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
    bool is_direct = callee && LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(call);
    return is_direct ? callee : NULL;
}

static bool takes(LLVMValueRef function, unsigned *index, LLVMTypeKind kind) {
    return *index < LLVMCountParams(function) &&
           LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, (*index)++))) == kind;
}

/* LLVM does not hint a function that has an allocator's name without its prototype. */
static bool only_looks_like_allocator(LLVMValueRef function) {
    size_t size;
    const char *name = LLVMGetValueName2(function, &size);
    bool is_new = strncmp(name, "_Znwm", 5) == 0 || strncmp(name, "_Znam", 5) == 0;
    if (!is_new && strncmp(name, "__size_returning_new", 20) != 0)
        return false;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    unsigned index = 0;
    bool fits = LLVMGetTypeKind(result) == (is_new ? LLVMPointerTypeKind : LLVMStructTypeKind) &&
                takes(function, &index, LLVMIntegerTypeKind) &&
                (!strstr(name, "align") || takes(function, &index, LLVMIntegerTypeKind)) &&
                (!strstr(name, "nothrow") || takes(function, &index, LLVMPointerTypeKind)) &&
                (!strstr(name, "hot_cold") || takes(function, &index, LLVMIntegerTypeKind));
    return !fits || index != LLVMCountParams(function);
}

static void print_name(const char *start, LLVMValueRef function) {
    size_t size;
    const char *name = LLVMGetValueName2(function, &size);
    fputs(start, stdout);
    print_quoted(name, size);
    putchar('\n');
}

static bool print_call(LLVMContextRef context, LLVMValueRef call) {
    LLVMValueRef callee = direct_callee(call);
    if (callee && LLVMGetIntrinsicID(callee))
        return true;
    if (callee)
        print_name("      - Callee: ", callee);
    else
        puts("      - Callee: null");
    if (callee && only_looks_like_allocator(callee))
        puts("        Allocation: false");
    if (LLVMIsAInvokeInst(call))
        puts("        Invoke: true");
    if (call_has(call, "nounwind") || (callee && function_has(callee, "nounwind")))
        puts("        NoUnwind: true");
    if (call_has(call, "noinline"))
        puts("        NoInline: true");
    return print_frames(context, call);
}

static bool is_discardable(LLVMValueRef function) {
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
        linkage != LLVMLinkOnceAnyLinkage && linkage != LLVMLinkOnceODRLinkage &&
        linkage != LLVMAvailableExternallyLinkage)
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_call(user) || direct_callee(user) != function ||
            LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1) != use)
            return false;
    }
    return true;
}

static bool print_function(LLVMContextRef context, LLVMValueRef function) {
    print_name("  - Name: ", function);
    if (function_has(function, "alwaysinline")) {
        puts("    AlwaysInline: true");
        if (is_discardable(function))
            puts("    Discardable: true");
    }
    puts("    Calls:");
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
    for (; block; block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef instruction = LLVMGetFirstInstruction(block);
        for (; instruction; instruction = LLVMGetNextInstruction(instruction)) {
            if (is_call(instruction) && !print_call(context, instruction))
                return false;
        }
    }
    return true;
}

bool print_functions(LLVMModuleRef module) {
    puts("Functions:");
    LLVMValueRef function = LLVMGetFirstFunction(module);
    for (; function; function = LLVMGetNextFunction(function)) {
        /* No profile can name a function that has no name. */
        size_t name_size;
        LLVMGetValueName2(function, &name_size);
        if (name_size && !LLVMIsDeclaration(function) &&
            !print_function(LLVMGetModuleContext(module), function))
            return false;
    }
    return true;
}
