// LLVM's ORC JIT, as a library for the benchmark to load. All that can be set up once is, and the clock starts only
// when the module has been parsed.
#include <cstdint>
#include <ctime>

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace {

ExitOnError check("orc: ");

// instcombine checks by default that one round was enough, which is for LLVM's own tests.
const char tenPasses[] = "function(sroa,early-cse,sccp,simplifycfg,reassociate,instcombine<no-verify-fixpoint>,"
                         "loop-mssa(licm),gvn,dse,adce)";

orc::JITTargetMachineBuilder host(CodeGenOptLevel level) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto builder = check(orc::JITTargetMachineBuilder::detectHost());
  builder.setCodeGenOptLevel(level);
  return builder;
}

struct Optimiser {
  std::unique_ptr<TargetMachine> machine = check(host(CodeGenOptLevel::Default).createTargetMachine());
  PassBuilder builder{machine.get()};
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  ModulePassManager passes;

  Optimiser() {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    check(builder.parsePassPipeline(passes, tenPasses));
  }

  void run(Module &module) {
    passes.run(module, modules);
    loops.clear();
    functions.clear();
    modules.clear();
  }
};

orc::LLJIT *newJIT(CodeGenOptLevel level) {
  return check(orc::LLJITBuilder().setJITTargetMachineBuilder(host(level)).create()).release();
}

int64_t now() {
  timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

} // namespace

// Returns the address of a module's function "routine", which is valid until the next call.
extern "C" uint64_t orc_compile(const char *text, bool optimises, int64_t *nanoseconds) {
  static orc::LLJIT *jits[] = {newJIT(CodeGenOptLevel::None), newJIT(CodeGenOptLevel::Default)};
  static auto *optimiser = new Optimiser;
  static auto &tracker = *new orc::ResourceTrackerSP;
  orc::LLJIT &jit = *jits[optimises];
  if (tracker)
    check(tracker->remove());
  tracker = jit.getMainJITDylib().createResourceTracker();

  auto context = std::make_unique<LLVMContext>();
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(text, error, *context);
  if (!module) {
    error.print("orc", errs());
    return 0;
  }
  module->setDataLayout(jit.getDataLayout());
  module->setTargetTriple(jit.getTargetTriple().str());
  // Keeping the context here leaves its destruction out of the time.
  orc::ThreadSafeContext shared(std::move(context));

  int64_t start = now();
  if (optimises)
    optimiser->run(*module);
  check(jit.addIRModule(tracker, orc::ThreadSafeModule(std::move(module), shared)));
  uint64_t address = check(jit.lookup("routine")).getValue();
  *nanoseconds = now() - start;
  return address;
}
