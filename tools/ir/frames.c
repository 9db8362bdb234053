/* A call's debug location. The module has passed LLVM's verifier, so its scopes are well formed. */
#include "ir.h"

#include <llvm-c/DebugInfo.h>

#include <stdio.h>
#include <stdlib.h>

/* The C API has no getters for these operands. tests/cli/test_match_ir.py pins their positions. */
enum {
    BLOCK_PARENT = 1,
    SUBPROGRAM_NAME = 2,
    SUBPROGRAM_LINKAGE_NAME = 3
};

/* Sets `operand`, to NULL if the node lacks it. False if memory ran out. */
static bool get_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index,
                        LLVMValueRef *operand) {
    LLVMValueRef value = LLVMMetadataAsValue(context, node);
    size_t count = LLVMGetMDNodeNumOperands(value);
    LLVMValueRef *operands = calloc(count + index + 1, sizeof(LLVMValueRef));
    if (!operands)
        return false;
    LLVMGetMDNodeOperands(value, operands);
    *operand = operands[index];
    free(operands);
    return true;
}

static bool print_function_name(LLVMContextRef context, LLVMMetadataRef subprogram) {
    LLVMValueRef name;
    if (!get_operand(context, subprogram, SUBPROGRAM_LINKAGE_NAME, &name) ||
        (!name && !get_operand(context, subprogram, SUBPROGRAM_NAME, &name)))
        return false;
    unsigned size = 0;
    const char *text = name ? LLVMGetMDString(name, &size) : "";
    print_quoted(text, size);
    return true;
}

static void print_source(LLVMMetadataRef location) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned size = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &size) : NULL;
    if (size == 0)
        return;
    fputs(", File: ", stdout);
    print_quoted(name, size);
    printf(", Line: %u", LLVMDILocationGetLine(location));
}

static bool print_frame(LLVMContextRef context, LLVMMetadataRef location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind) {
        LLVMValueRef parent;
        if (!get_operand(context, scope, BLOCK_PARENT, &parent))
            return false;
        scope = LLVMValueAsMetadata(parent);
    }
    fputs("          - {Function: ", stdout);
    if (!print_function_name(context, scope))
        return false;
    unsigned offset = LLVMDILocationGetLine(location) - LLVMDISubprogramGetLine(scope);
    printf(", LineOffset: %u, Column: %u", offset & 0xffff, LLVMDILocationGetColumn(location));
    print_source(location);
    puts("}");
    return true;
}

bool print_frames(LLVMContextRef context, LLVMValueRef call) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(call);
    puts(location ? "        Frames:" : "        Frames: []");
    for (; location; location = LLVMDILocationGetInlinedAt(location)) {
        if (!print_frame(context, location))
            return false;
    }
    return true;
}
