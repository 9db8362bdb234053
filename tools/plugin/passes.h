// Where LLVM loses hints without a word, and a profile cannot help. spec/tuning.md has the causes.
#ifndef MPDATA_TOOLS_PLUGIN_PASSES_H
#define MPDATA_TOOLS_PLUGIN_PASSES_H

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

// Only this hook runs in every back end: in a distributed one, and in a link with -O0.
#define MPDATA_SEES_CODE_GENERATION (LLVM_VERSION_MAJOR >= 21)

// calls.cpp

// In the link: turns marked calls and invokes of operator new into ones that carry the hint. LLVM
// does so only for plain calls, and only while it optimises. True if any changed.
bool pass_hints(llvm::Function &, const llvm::TargetLibraryInfo &);

// At the start of a full LTO link, which would pass "ambiguous" on before cloning can decide.
void postpone_ambiguous_hints(llvm::Module &);

// targets.cpp

// At the end of a compile: lets the link find and import the targets of indirect calls.
void expose_targets(llvm::Module &);

// In the link, before it inlines: undoes what only the import needed.
void restore_targets(llvm::Module &);

// reports.cpp, whose lines `mpdata audit` reads

// At the end of a compile with -O0, in which LLVM matches nothing.
void report_unoptimised(const llvm::Module &);

// At the end of any other compile.
void report_compile(llvm::Module &, bool is_for_lto, bool is_audited);

// When no pass is left that could pass a hint on. Silent unless the compile was audited.
void report_link(const llvm::Module &);

#endif
