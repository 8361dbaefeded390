// Prints the table of Hexagon's instructions. ../load.go describes the format, and scripts/generate-hexagon runs this.

#include <set>

#include "forms.h"

// The layout of TSFlags, and the numbers of the types, are those of LLVM 19's Hexagon target.
constexpr std::pair<const char *, int> flagBits[] = {
    {"solo", 7},        {"soloax", 8},    {"slot1alu", 9},  {"if", 10},     {"not", 11},    {"ifnew", 12},
    {"late", 13},       {"consumer", 14}, {"producer", 15}, {"ext", 23},    {"mustext", 24}, {"one", 36},
    {"first", 37},      {"second", 38},   {"noslot1st", 39}, {"float", 48}, {"producer2", 50}, {"acc", 54},
    {"slot3", 55},      {"cur", 58},      {"vector", 59}};
const std::pair<const char *, std::set<int>> kinds[] = {
    {"alu32", {0, 1, 2}}, {"xtype", {3, 37, 43, 44}}, {"compound", {4}},  {"control", {5}},
    {"gather", {7, 8, 9}}, {"histogram", {10}},       {"vload", {18, 23}}, {"vstore", {11, 12, 13, 14, 15, 19, 20}},
    {"vstoreu", {21}},    {"vloadtmp", {22}},         {"zload", {31}},    {"duplex", {32}},
    {"extender", {34}},   {"jump", {35}},             {"load", {36}},     {"newjump", {39}},
    {"store", {41}},      {"sub", {42}},              {"global", {47}},   {"memop", {48}}};
constexpr int unalignedVectorLoad = 23, absoluteSet = 2, postIncrement = 6;

static unsigned field(const MCInstrDesc &desc, int position, int bits) {
  return desc.TSFlags >> position & ((1 << bits) - 1);
}

static string kindOf(const MCInstrDesc &desc) {
  if (field(desc, 0, 7) == unalignedVectorLoad)
    return "vloadu";
  for (auto &[name, types] : kinds)
    if (types.count(field(desc, 0, 7)))
      return name;
  return "other";
}

static string flagsOf(const MCInstrDesc &desc) {
  vector<string> flags;
  for (auto [name, bit] : flagBits)
    if (field(desc, bit, 1))
      flags.push_back(name);
  unsigned mode = field(desc, 40, 3);
  const std::pair<const char *, bool> more[] = {
      {"load", desc.mayLoad()}, {"store", desc.mayStore()}, {"branch", desc.isBranch()}, {"call", desc.isCall()},
      {"return", desc.isReturn()}, {"update", mode == absoluteSet || mode == postIncrement},
      {"signed", field(desc, 23, 1) && field(desc, 28, 1)}};
  for (auto [name, set] : more)
    if (set)
      flags.push_back(name);
  return join(flags, " ");
}

static uint32_t extract(uint32_t word, uint32_t mask) {
  uint32_t value = 0;
  for (int bit = 31; bit >= 0; bit--)
    if (mask >> bit & 1)
      value = value << 1 | (word >> bit & 1);
  return value;
}

struct Table {
  Machine m;
  vector<Form> forms;
  // Some aliases are accepted before their instruction exists, so an opcode's own syntax has the last word.
  std::map<unsigned, unsigned> cpusOf, ownCpus;
  std::map<std::pair<unsigned, int>, int64_t> largest; // of an opcode's immediate
  std::map<string, string> classes;
  unsigned scalarCopy = m.opcode("A2_tfr"), vectorCopy = m.opcode("V6_vassign");

  void findForms() {
    std::set<string> seen;
    for (unsigned op = TargetOpcode::GENERIC_OP_END + 1; op < m.instructions->getNumOpcodes(); op++) {
      const MCInstrDesc &desc = m.instructions->get(op);
      string kind = kindOf(desc);
      if (kind == "sub" || (kind == "compound" && !desc.isPseudo()) || m.instructions->getName(op) == "DuplexIClass0") {
        cpusOf[op] = (1 << m.cpus.size()) - 1; // The assembler makes these itself, from pairs.
        continue;
      }
      string syntax = kind == "duplex" ? "" : syntaxOf(m, op);
      if (syntax.empty() || syntax.find_first_of(";\n\"{") != string::npos || syntax[0] == '.')
        continue;
      for (Form &form : Prober(m, op, syntax).run()) {
        StringRef name = m.instructions->getName(form.opcode);
        if (name.starts_with("CONST")) // In an object, it is a load from the small data.
          form.opcode = m.opcode(name == "CONST32" ? "L2_loadrigp" : "L2_loadrdgp");
        if (form.opcode == op)
          ownCpus[op] |= form.cpus;
        if (seen.insert(form.syntax + join(form.operands, " ") + hex(form.cpus)).second)
          add(form);
      }
    }
  }

  void add(const Form &form) {
    forms.push_back(form);
    cpusOf[form.opcode] |= form.cpus;
    for (auto &[i, range] : form.ranges)
      if (auto at = find(form.sources, "$" + to_string(i)); at != form.sources.end() && range.high > 0)
        largest.insert({{form.opcode, at - form.sources.begin()}, range.high});
  }

  // encode puts the producer of a new value at the given distance before its consumer.
  uint32_t encode(const MCInst &inst, int distance = 1) {
    const MCInstrDesc &desc = m.instructions->get(inst.getOpcode());
    vector<MCInst> members;
    for (int i = 0; field(desc, 14, 1) && i < distance; i++) {
      MCInst copy;
      copy.setOpcode(field(desc, 59, 1) ? vectorCopy : scalarCopy);
      MCOperand reg = MCOperand::createReg(inst.getOperand(field(desc, 16, 3)).getReg() + i);
      copy.addOperand(reg);
      copy.addOperand(reg);
      members.push_back(copy);
    }
    members.push_back(inst);
    return m.encode(members);
  }

  uint32_t encodeWith(MCInst inst, int i, MCOperand operand) {
    const MCInstrDesc &desc = m.instructions->get(inst.getOpcode());
    for (int j = 0; j < desc.getNumOperands(); j++)
      if (j == i || desc.getOperandConstraint(j, MCOI::TIED_TO) == i)
        inst.getOperand(j) = operand;
    return encode(inst);
  }

  uint32_t registerField(const MCInst &inst, int i, const MCRegisterClass &members) {
    uint32_t base = encode(inst), mask = 0;
    for (unsigned reg : members)
      mask |= base ^ encodeWith(inst, i, MCOperand::createReg(reg));
    vector<string> values;
    for (unsigned reg : members)
      values.push_back(m.name(reg) + "=" + to_string(extract(encodeWith(inst, i, MCOperand::createReg(reg)), mask)));
    string text = join(values, " ");
    if (classes.insert({m.registers->getRegClassName(&members), text}).first->second != text)
      report_fatal_error("a class has two encodings in " + m.instructions->getName(inst.getOpcode()));
    return mask;
  }

  string immediateField(const MCInst &inst, int i, bool target, uint32_t &mask) {
    const MCInstrDesc &desc = m.instructions->get(inst.getOpcode());
    uint32_t base = encode(inst);
    int shift = 0, top = 0;
    for (int bit = 31; bit >= 0; bit--) {
      if (uint32_t changed = base ^ encodeWith(inst, i, m.constant(int64_t(1) << bit))) {
        top = std::max(top, bit);
        shift = bit;
        mask |= changed;
      }
    }
    auto high = largest.find({inst.getOpcode(), i});
    bool isSigned = high != largest.end() ? high->second < int64_t(1) << top
                                          : m.instructions->getName(inst.getOpcode()) == "SS2_stored_sp";
    if (field(desc, 23, 1) && field(desc, 25, 3) == i)
      isSigned = field(desc, 28, 1);
    return (target ? "b" : isSigned ? "s" : "u") + to_string(shift);
  }

  // encoding returns the fixed bits, a tab, and the operands with their fields.
  string encoding(unsigned op, unsigned targets) {
    const MCInstrDesc &desc = m.instructions->get(op);
    MCInst inst;
    inst.setOpcode(op);
    for (const MCOperandInfo &info : desc.operands())
      inst.addOperand(info.RegClass < 0 ? m.constant(0)
                                        : MCOperand::createReg(m.registers->getRegClass(info.RegClass).getRegister(0)));
    uint32_t fixed = encode(inst);
    vector<string> operands;
    for (int i = 0; i < desc.getNumOperands(); i++) {
      uint32_t mask = 0;
      string type;
      if (int tied = desc.getOperandConstraint(i, MCOI::TIED_TO); tied >= 0) {
        operands.push_back(operands[tied]);
        continue;
      }
      if (isRegister(desc, i)) {
        const MCRegisterClass &members = m.registers->getRegClass(desc.operands()[i].RegClass);
        type = m.registers->getRegClassName(&members);
        if (field(desc, 14, 1) && field(desc, 16, 3) == i) {
          mask = encode(inst, 1) ^ encode(inst, 2);
          mask |= mask >> 1; // The bit below the distance picks a half.
        } else {
          mask = registerField(inst, i, members);
        }
      } else {
        type = immediateField(inst, i, targets >> i & 1, mask);
      }
      fixed &= ~mask;
      operands.push_back(type + ":" + hex(mask));
    }
    return hex(fixed) + "\t" + join(operands, " ");
  }

  string resources(unsigned op) {
    MCInst inst;
    inst.setOpcode(op);
    vector<string> each;
    for (MCSubtargetInfo *cpu : m.cpus) {
      using namespace HexagonMCInstrInfo;
      unsigned lanes, units = HexagonConvertUnits(getCVIResources(*m.instructions, *cpu, inst), &lanes);
      each.push_back(hex(lanes << 12 | (units & 15) << 8 | getOtherReservedSlots(*m.instructions, *cpu, inst) << 4 |
                         (getUnits(*m.instructions, *cpu, inst) & 15)));
    }
    return all_equal(each) ? each[0] : join(each, " ");
  }

  string names(ArrayRef<MCPhysReg> registers) {
    vector<string> each;
    for (unsigned reg : registers)
      if (m.name(reg)[0] != '_') // not the artificial ones
        each.push_back(m.name(reg));
    return join(each, " ");
  }

  string opcodeRow(unsigned op, unsigned cpus) {
    const MCInstrDesc &desc = m.instructions->get(op);
    bool duplex = kindOf(desc) == "duplex";
    unsigned targets = 0;
    string syntax = duplex ? "" : syntaxOf(m, op, &targets);
    string numbers = to_string(desc.getNumDefs());
    for (auto [position, bits] : {std::pair{16, 3}, {51, 3}, {25, 3}, {29, 5}})
      numbers += " " + to_string(field(desc, position, bits));
    return join_items("\t", "op", m.instructions->getName(op).str(), kindOf(desc), flagsOf(desc), hex(cpus),
                      resources(op), numbers, duplex ? string("0\t") : encoding(op, targets),
                      names(desc.implicit_uses()), names(desc.implicit_defs()), syntax);
  }

  void print() {
    outs() << "# Code generated by scripts/generate-hexagon from LLVM 19. DO NOT EDIT.\n";
    for (unsigned reg = 1; reg < m.registers->getNumRegs(); reg++) {
      vector<MCPhysReg> parts;
      for (MCRegAliasIterator alias(reg, m.registers, true); alias.isValid(); ++alias)
        if (m.registers->subregs(*alias).empty() && !is_contained(parts, *alias))
          parts.push_back(*alias);
      if (m.name(reg)[0] != '_')
        outs() << "reg\t" << m.name(reg) << "\t" << m.registers->getEncodingValue(reg) << "\t" << names(parts) << "\n";
    }
    vector<string> rows;
    for (auto [op, cpus] : cpusOf)
      rows.push_back(opcodeRow(op, ownCpus.count(op) ? ownCpus[op] : cpus));
    for (const MCRegisterClass &members : m.registers->regclasses())
      if (StringRef(m.registers->getRegClassName(&members)) == "V62Regs")
        classes["V62Regs"] = names(ArrayRef(members.begin(), members.end()));
    for (auto &[name, members] : classes)
      outs() << "class\t" << name << "\t" << members << "\n";
    outs() << join(rows, "\n") << "\n";
    for (const Form &form : forms) {
      string syntax = form.syntax == syntaxOf(m, form.opcode) ? "=" : form.syntax;
      outs() << join_items("\t", "form", m.instructions->getName(form.opcode).str(), hex(form.cpus),
                           join(form.operands, " "), join(form.sources, " "), syntax)
             << "\n";
    }
  }
};

int main() {
  Table table;
  table.findForms();
  table.print();
}
