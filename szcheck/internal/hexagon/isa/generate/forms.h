// Finds what the assembler accepts. Every opcode has a syntax, which the printer shows, and that includes the
// pseudo-instructions that stand for aliases. Samples of each syntax go through the parser, which says what
// instruction they are, for which values of the immediates, and on which processors.

#include <map>

#include "machine.h"

constexpr int64_t unbounded = int64_t(1) << 30;

// The values of an immediate that select a form.
struct Range {
  int64_t low = 1, high = 0, step = 1;
  bool symbol = false, extended = false;

  bool has(const string &sample) const {
    if (sample == "x")
      return symbol;
    if (sample[0] == '#')
      return extended;
    int64_t value = std::stoll(sample);
    return low <= value && value <= high && value % step == 0;
  }

  string text() const {
    return (low <= -unbounded ? "" : to_string(low)) + ":" + (high >= unbounded ? "" : to_string(high)) + ":" +
           to_string(step) + ":" + (symbol ? "s" : "") + (extended ? "x" : "");
  }
};

struct Form {
  string syntax;
  unsigned opcode, cpus = 0;
  vector<string> operands; // a class, a range, or "-" for one that the syntax does not show
  vector<string> sources;  // where each operand of the opcode comes from
  std::map<int, Range> ranges;
};

static bool isRegister(const MCInstrDesc &desc, int i) { return desc.operands()[i].RegClass >= 0; }

// syntaxOf returns an opcode's text with $N for operand N, and adds the operands that are branch targets to a set.
static string syntaxOf(Machine &m, unsigned op, unsigned *targets = nullptr) {
  const MCInstrDesc &desc = m.instructions->get(op);
  constexpr int marker = 7000;
  MCInst inst;
  inst.setOpcode(op);
  for (int i = 0; i < desc.getNumOperands(); i++)
    inst.addOperand(m.constant(marker + i));
  if (m.printer->getMnemonic(&inst).second == 0)
    return "";
  string text = m.print(inst);
  replaceAll(text, "##", "#");
  for (int i = 0; i < desc.getNumOperands(); i++) {
    int tied = desc.getOperandConstraint(i, MCOI::TIED_TO);
    string name = "$" + to_string(tied < 0 ? i : tied), address = "0x" + hex(marker + i);
    if (targets && text.find(address) != string::npos)
      *targets |= 1 << i;
    replaceAll(text, address, name);
    replaceAll(text, to_string(marker + i), name);
  }
  if (m.instructions->getName(op) == "Y4_crswap10") // Its last operand is a register, but has no class.
    replaceAll(text, "$2", "sgp1:0");
  return text;
}

// Prober finds the forms of one opcode's syntax.
class Prober {
  using Sample = vector<string>;
  Machine &m;
  const MCInstrDesc &desc;
  string syntax;
  vector<unsigned> registers;
  vector<int> immediates;
  int cpu = 0;

  bool shows(int i) const { return syntax.find("$" + to_string(i)) != string::npos; }

  std::optional<MCInst> parse(const Sample &sample, int on) {
    string text = syntax;
    for (size_t i = 0; i < sample.size(); i++) {
      string name = "$" + to_string(i);
      if (sample[i][0] == '#') // A branch target has no # of its own.
        replaceAll(text, "#" + name, name);
      replaceAll(text, name, sample[i][0] == '#' ? "#" + sample[i] : sample[i]);
    }
    return m.parse(text, on);
  }

  static Sample with(Sample sample, int i, const string &value) {
    sample[i] = value;
    return sample;
  }

  bool gives(const Sample &sample, unsigned op) {
    auto inst = parse(sample, cpu);
    return inst && inst->getOpcode() == op;
  }

  // limit returns the last value that still gives op, going from a value that does in steps.
  int64_t limit(const Sample &sample, int i, unsigned op, int64_t from, int64_t step) {
    auto good = [&](int64_t steps) { return gives(with(sample, i, to_string(from + steps * step)), op); };
    if (!good(1))
      return from;
    int64_t low = 1, high = -from / step;
    if (high <= 0 || good(high)) { // Otherwise there is a gap around zero, where another form takes over.
      if (good(unbounded / 64))
        return step < 0 ? -unbounded : unbounded;
      for (high = 2; good(high); high *= 2)
        low = high;
    }
    while (high - low > 1) {
      int64_t middle = (low + high) / 2;
      (good(middle) ? low : high) = middle;
    }
    return from + low * step;
  }

  Range rangeOf(const Sample &sample, int i, unsigned op) {
    Range range;
    range.symbol = gives(with(sample, i, "x"), op);
    range.extended = gives(with(sample, i, "#1024"), op);
    int64_t value;
    if (!to_integer(sample[i], value))
      return range;
    range.low = range.high = value;
    for (int64_t step = 1; step <= 64 && value % step == 0; step *= 2) {
      if (gives(with(sample, i, to_string(value + step)), op) || gives(with(sample, i, to_string(value - step)), op)) {
        range.step = step;
        range.low = limit(sample, i, op, value, -step);
        range.high = limit(sample, i, op, value, step);
        break;
      }
    }
    return range;
  }

  string registerSource(unsigned reg) {
    for (size_t i = 0; i < registers.size(); i++)
      if (registers[i] == reg)
        return "$" + to_string(i);
    for (size_t i = 0; i < registers.size(); i++) {
      if (!registers[i])
        continue;
      if (m.registers->isSubRegister(reg, registers[i]))
        return "pair" + to_string(i);
      // By number, since the parser gives the halves of a pair of vectors as scalar registers.
      int half = m.registers->getEncodingValue(reg) - m.registers->getEncodingValue(registers[i]);
      if (!m.registers->subregs(registers[i]).empty() && m.name(reg)[0] == 'r' && (half == 0 || half == 1))
        return (half ? "high" : "low") + to_string(i);
    }
    return "=" + m.name(reg);
  }

  string immediateSource(const Sample &sample, const Form &form, const MCInst &inst, int index) {
    int64_t value = 0, other = 0;
    inst.getOperand(index).getExpr()->evaluateAsAbsolute(value);
    for (auto &[i, range] : form.ranges) {
      bool extended = sample[i][0] == '#';
      int64_t given = std::stoll(sample[i].substr(extended));
      int64_t change = given + range.step <= range.high ? range.step : -range.step;
      auto next = parse(with(sample, i, (extended ? "#" : "") + to_string(given + change)), cpu);
      if (!next || next->getOpcode() != inst.getOpcode())
        continue;
      next->getOperand(index).getExpr()->evaluateAsAbsolute(other);
      if (other - value == change) {
        int32_t offset = value - given;
        return "$" + to_string(i) + (offset ? to_string(offset) : "");
      }
    }
    return "#" + to_string(value);
  }

  void add(const Sample &sample, vector<Form> &forms) {
    for (const Form &form : forms)
      if (form.cpus >> cpu & 1 && all_of(form.ranges, [&](auto &r) { return r.second.has(sample[r.first]); }))
        return;
    auto inst = parse(sample, cpu);
    if (!inst)
      return;
    Form form{syntax, inst->getOpcode()};
    for (size_t on = 0; on < m.cpus.size(); on++)
      if (auto there = parse(sample, on); there && there->getOpcode() == form.opcode)
        form.cpus |= 1 << on;
    for (int i : immediates)
      form.ranges[i] = rangeOf(sample, i, form.opcode);
    for (int i = 0; i < desc.getNumOperands(); i++) {
      if (registers[i])
        form.operands.push_back(m.registers->getRegClassName(&m.registers->getRegClass(desc.operands()[i].RegClass)));
      else
        form.operands.push_back(shows(i) ? form.ranges[i].text() : "-");
    }
    for (size_t i = 0; i < inst->size(); i++) {
      const MCOperand &operand = inst->getOperand(i);
      form.sources.push_back(operand.isReg() ? registerSource(operand.getReg())
                                             : immediateSource(sample, form, *inst, i));
    }
    forms.push_back(form);
  }

  // first returns a sample whose registers are all apart, so that each can be told in the result.
  Sample first() {
    Sample sample(desc.getNumOperands(), "0");
    registers.assign(sample.size(), 0);
    std::map<char, uint64_t> takenOf{{'r', 3}}; // by register file. Some aliases supply r0 themselves.
    for (size_t i = 0; i < sample.size(); i++) {
      if (!shows(i))
        continue;
      if (!isRegister(desc, i)) {
        immediates.push_back(i);
        continue;
      }
      const MCRegisterClass &members = m.registers->getRegClass(desc.operands()[i].RegClass);
      bool few = members.getNumRegs() <= 4;
      uint64_t &taken = takenOf[m.name(members.getRegister(0))[0]];
      auto mask = [&](unsigned reg) { return uint64_t(3) << (m.registers->getEncodingValue(reg) % 64 & ~1); };
      registers[i] = *find_if(members, [&](unsigned reg) {
        return few ? !is_contained(registers, reg) : !(taken & mask(reg));
      });
      taken |= few ? 0 : mask(registers[i]);
      sample[i] = m.name(registers[i]);
    }
    return sample;
  }

public:
  Prober(Machine &m, unsigned op, string syntax) : m(m), desc(m.instructions->get(op)), syntax(syntax) {}

  vector<Form> run() {
    vector<Form> forms;
    Sample zeros = first();
    for (cpu = m.cpus.size() - 1; cpu >= 0; cpu--) {
      if (any_of(forms, [&](const Form &form) { return form.cpus >> cpu & 1; }))
        continue;
      Sample base = zeros;
      if (!immediates.empty() && !parse(base, cpu))
        base[immediates[0]] = "-1";
      add(base, forms);
      for (int i : immediates)
        for (const char *value : {"-1", "8", "-8", "1024", "-1024", "#1024"})
          add(with(base, i, value), forms);
    }
    return forms;
  }
};
