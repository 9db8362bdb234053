// Where LLVM loses hints without a word, and a profile cannot help. spec/tuning.md has the causes.
#ifndef MPDATA_TOOLS_PLUGIN_PASSES_H
#define MPDATA_TOOLS_PLUGIN_PASSES_H

#include <llvm/IR/PassManager.h>

// In the link: hints an operator new that is an invoke, as LLVM does only for a plain call.
struct HintInvokes : llvm::PassInfoMixin<HintInvokes> {
    static llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);
};

// At the end of a compile: lets the link find and import the targets of indirect calls.
struct ExposeTargets : llvm::PassInfoMixin<ExposeTargets> {
    static llvm::PreservedAnalyses run(llvm::Module &, llvm::ModuleAnalysisManager &);
};

// In the link, before it inlines: undoes what only the import needed.
struct RestoreTargets : llvm::PassInfoMixin<RestoreTargets> {
    static llvm::PreservedAnalyses run(llvm::Module &, llvm::ModuleAnalysisManager &);
};

#endif
