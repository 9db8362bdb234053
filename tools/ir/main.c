#include "ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The two differ only in who frees the buffer, and nobody does here. */
#if LLVM_VERSION_MAJOR < 22
#define LLVMParseIRInContext2 LLVMParseIRInContext
#endif

static int fail(const char *what, const char *detail) {
    fprintf(stderr, "%s: %s\n", what, detail);
    return EXIT_FAILURE;
}

static void fail_fatally(const char *reason) {
    _Exit(fail("invalid LLVM IR", reason));
}

/* Ends without freeing the module, which for a large one takes as long as printing it. */
int main(int argc, char **argv) {
    if (argc != 2 || (argv[1][0] == '-' && argv[1][1])) {
        fputs("usage: mpdata-ir MODULE\n"
              "Prints the call-site list of LLVM IR (.ll, .bc, or - for standard input).\n",
              stderr);
        return 2;
    }
    LLVMInstallFatalErrorHandler(fail_fatally);
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module;
    char *message;
    if (strcmp(argv[1], "-") == 0
            ? LLVMCreateMemoryBufferWithSTDIN(&buffer, &message)
            : LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &buffer, &message))
        return fail(argv[1], message);
    if (LLVMParseIRInContext2(context, buffer, &module, &message) ||
        LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        return fail("invalid LLVM IR", message);
    if (!print_functions(module))
        return fail("cannot list the calls", "out of memory");
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail("cannot list the calls", "writing failed");
    return EXIT_SUCCESS;
}
