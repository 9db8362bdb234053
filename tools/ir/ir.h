/* mpdata-ir: prints the call-site list of a module of LLVM IR on standard output. */
#ifndef MPDATA_TOOLS_IR_IR_H
#define MPDATA_TOOLS_IR_IR_H

#include <llvm-c/Core.h>

#include <stdbool.h>
#include <stddef.h>

/* These two are false if memory ran out. */
bool print_functions(LLVMModuleRef module);
bool print_frames(LLVMContextRef context, LLVMValueRef call);

/* A double-quoted YAML scalar. */
void print_quoted(const char *text, size_t size);

#endif
