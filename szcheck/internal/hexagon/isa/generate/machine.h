// The parts of LLVM's MC layer that the generator questions: descriptors, printer, parser and encoder.

#include <csetjmp>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SourceMgr.h"

// LLVM installs no headers for its targets, but its static libraries have these.
extern "C" {
void LLVMInitializeHexagonTargetInfo();
void LLVMInitializeHexagonTargetMC();
void LLVMInitializeHexagonAsmParser();
}
namespace llvm {
unsigned HexagonConvertUnits(unsigned units, unsigned *lanes);
namespace HexagonMCInstrInfo {
unsigned getUnits(const MCInstrInfo &, const MCSubtargetInfo &, const MCInst &);
unsigned getCVIResources(const MCInstrInfo &, const MCSubtargetInfo &, const MCInst &);
unsigned getOtherReservedSlots(const MCInstrInfo &, const MCSubtargetInfo &, const MCInst &);
} // namespace HexagonMCInstrInfo
} // namespace llvm

using namespace llvm;
using std::string;
using std::to_string;
using std::vector;

// The last instruction that the parser matched.
static std::optional<MCInst> matched;

// The linker sends the parser's call of canonicalizePacket here, so that an instruction is seen as it was matched,
// and needs no legal packet around it.
extern "C" bool interceptPacket(const void *, const void *, void *, MCInst &packet) {
  matched = *packet.getOperand(packet.size() - 1).getInst();
  return false;
}

// With raw text, the parser makes no section for the constant of a CONST32.
struct TextStreamer : MCStreamer {
  explicit TextStreamer(MCContext &context) : MCStreamer(context) {}
  bool hasRawTextSupport() const override { return true; }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
  void emitZerofill(MCSection *, MCSymbol *, uint64_t, Align, SMLoc) override {}
};

struct Machine {
  Triple triple{"hexagon"};
  MCTargetOptions options;
  const Target *target;
  MCRegisterInfo *registers;
  MCInstrInfo *instructions;
  MCAsmInfo *asmInfo;
  MCContext *context;
  MCInstPrinter *printer;
  MCCodeEmitter *encoder;
  vector<MCSubtargetInfo *> cpus;
  std::jmp_buf onFatalError;

  Machine() {
    LLVMInitializeHexagonTargetInfo();
    LLVMInitializeHexagonTargetMC();
    LLVMInitializeHexagonAsmParser();
    string error;
    target = TargetRegistry::lookupTarget("hexagon", error);
    registers = target->createMCRegInfo("hexagon");
    instructions = target->createMCInstrInfo();
    asmInfo = target->createMCAsmInfo(*registers, "hexagon", options);
    for (int version : {60, 62, 65, 66, 67, 68}) {
      string features = "+hvxv" + to_string(version);
      features += version >= 67 ? ",+audio" : "";
      features += version >= 68 ? ",+hvx-ieee-fp" : "";
      cpus.push_back(target->createMCSubtargetInfo("hexagon", "hexagonv" + to_string(version), features));
    }
    context = new MCContext(triple, asmInfo, registers, cpus.back());
    context->setObjectFileInfo(target->createMCObjectFileInfo(*context, false));
    printer = target->createMCInstPrinter(triple, 0, *asmInfo, *instructions, *registers);
    encoder = target->createMCCodeEmitter(*instructions, *context);
  }

  unsigned opcode(StringRef name) const {
    unsigned op = 0;
    while (instructions->getName(op) != name)
      op++;
    return op;
  }

  string name(unsigned reg) const {
    string text;
    raw_string_ostream out(text);
    printer->printRegName(out, reg);
    return text;
  }

  MCOperand constant(int64_t value) { return MCOperand::createExpr(MCConstantExpr::create(value, *context)); }

  static MCInst packet(const vector<MCInst> &members) {
    MCInst result;
    result.setOpcode(TargetOpcode::BUNDLE);
    result.addOperand(MCOperand::createImm(0));
    for (const MCInst &member : members)
      result.addOperand(MCOperand::createInst(&member));
    return result;
  }

  string print(const MCInst &inst) {
    vector<MCInst> members{inst};
    MCInst bundle = packet(members);
    string text;
    raw_string_ostream out(text);
    printer->printInst(&bundle, 0, "", *cpus.back(), out);
    return StringRef(text).trim().str();
  }

  // encode returns the last word of a packet, without its parse bits.
  uint32_t encode(const vector<MCInst> &members) {
    SmallVector<char> bytes;
    SmallVector<MCFixup> fixups;
    encoder->encodeInstruction(packet(members), bytes, fixups, *cpus.back());
    return support::endian::read32le(bytes.end() - 4) & ~0xc000u;
  }

  std::optional<MCInst> parse(const string &text, int cpu) {
    SourceMgr sources;
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(text + "\n"), SMLoc());
    sources.setDiagHandler([](const SMDiagnostic &, void *) {});
    TextStreamer streamer(*context);
    std::unique_ptr<MCAsmParser> parser(createMCAsmParser(sources, *context, streamer, *asmInfo));
    std::unique_ptr<MCTargetAsmParser> own(target->createMCAsmParser(*cpus[cpu], *parser, *instructions, options));
    parser->setTargetParser(*own);
    matched.reset();
    // A pseudo-instruction that has no expansion is a fatal error.
    install_fatal_error_handler(
        [](void *machine, const char *, bool) { std::longjmp(static_cast<Machine *>(machine)->onFatalError, 1); },
        this);
    if (setjmp(onFatalError) == 0)
      parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
    remove_fatal_error_handler();
    return matched;
  }
};

static void replaceAll(string &text, const string &from, const string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

static string hex(uint64_t value) { return utohexstr(value, /*LowerCase=*/true); }
