// LLVM's ORC JIT, as a library for the benchmark to load. All that can be set up once is. The module comes as text,
// which is parsed before the clock starts, and is then built anew by an IRBuilder, as a front end would build it.
#include <cstdint>
#include <ctime>

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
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

// A Script builds a copy of a function, with no more look-ups than a front end has. Types and constants are shared.
class Script {
  struct Step {
    Instruction *model;
    // Each operand is an index in values, or else -1 for a constant.
    SmallVector<int, 3> operands;
    bool startsBlock;
  };
  Function &model;
  std::vector<Step> steps;
  // These are the parameters, the blocks, the module's globals and the instructions.
  std::vector<Value *> values;

  static Value *add(IRBuilder<> &b, Instruction *in, ArrayRef<Value *> operands) {
    if (auto *binary = dyn_cast<BinaryOperator>(in))
      return b.CreateBinOp(binary->getOpcode(), operands[0], operands[1]);
    if (auto *load = dyn_cast<LoadInst>(in))
      return b.CreateAlignedLoad(in->getType(), operands[0], load->getAlign());
    if (auto *store = dyn_cast<StoreInst>(in))
      return b.CreateAlignedStore(operands[0], operands[1], store->getAlign());
    if (auto *compare = dyn_cast<CmpInst>(in))
      return b.CreateCmp(compare->getPredicate(), operands[0], operands[1]);
    if (auto *element = dyn_cast<GetElementPtrInst>(in))
      return b.CreateGEP(element->getSourceElementType(), operands[0], operands.drop_front());
    Instruction *copy = in->clone();
    for (auto [i, operand] : enumerate(operands))
      copy->setOperand(i, operand);
    return b.Insert(copy);
  }

public:
  explicit Script(Function &model) : model(model) {
    DenseMap<Value *, int> numbers;
    auto number = [&](Value &v) { numbers.insert({&v, numbers.size()}); };
    for_each(model.args(), number);
    for_each(model, number);
    for_each(model.getParent()->functions(), number);
    for (BasicBlock &block : model) {
      for (Instruction &in : block) {
        steps.push_back({&in, {}, &in == &block.front()});
        for (Value *operand : in.operands())
          steps.back().operands.push_back(numbers.contains(operand) ? numbers[operand] : -1);
        number(in);
      }
    }
    values.reserve(numbers.size());
  }

  // The model's module must have no data.
  std::unique_ptr<Module> build() {
    auto module = std::make_unique<Module>("built", model.getContext());
    std::vector<Value *> functions;
    for (Function &f : model.getParent()->functions()) {
      Function *copy = Function::Create(f.getFunctionType(), f.getLinkage(), f.getName(), *module);
      copy->setAttributes(f.getAttributes());
      functions.push_back(copy);
    }
    Function *routine = module->getFunction(model.getName());
    for (Argument &parameter : routine->args())
      values.push_back(&parameter);
    size_t nextBlock = values.size();
    for (size_t i = 0, blocks = model.size(); i < blocks; i++)
      values.push_back(BasicBlock::Create(model.getContext(), "", routine));
    append_range(values, functions);
    IRBuilder<> builder(model.getContext());
    SmallVector<Value *> operands;
    for (Step &step : steps) {
      if (step.startsBlock)
        builder.SetInsertPoint(cast<BasicBlock>(values[nextBlock++]));
      operands.clear();
      for (auto [i, index] : enumerate(step.operands))
        operands.push_back(index < 0 ? step.model->getOperand(i) : values[index]);
      values.push_back(add(builder, step.model, operands));
    }
    return module;
  }
};

int64_t now() {
  timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

} // namespace

// Returns the address of a module's function "routine", which is valid until the next call. If there is no place
// for the time, the module is compiled as it is parsed.
extern "C" uint64_t orc_compile(const char *text, bool optimises, int64_t *nanoseconds) {
  static orc::LLJIT *jits[] = {newJIT(CodeGenOptLevel::None), newJIT(CodeGenOptLevel::Default)};
  static auto *optimiser = new Optimiser;
  static auto &tracker = *new orc::ResourceTrackerSP;
  orc::LLJIT &jit = *jits[optimises];
  if (tracker)
    check(tracker->remove());
  tracker = jit.getMainJITDylib().createResourceTracker();

  // Keeping the context here leaves its destruction out of the time.
  orc::ThreadSafeContext context(std::make_unique<LLVMContext>());
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(text, error, *context.getContext());
  if (!module) {
    error.print("orc", errs());
    return 0;
  }
  Script script(*module->getFunction("routine"));
  std::unique_ptr<Module> model;

  int64_t start = now();
  if (nanoseconds)
    model = std::exchange(module, script.build());
  module->setDataLayout(jit.getDataLayout());
  module->setTargetTriple(jit.getTargetTriple().str());
  if (optimises)
    optimiser->run(*module);
  check(jit.addIRModule(tracker, orc::ThreadSafeModule(std::move(module), context)));
  uint64_t address = check(jit.lookup("routine")).getValue();
  if (nanoseconds)
    *nanoseconds = now() - start;
  return address;
}
