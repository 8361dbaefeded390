package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file adds the calls that attributes ask for. That waits until now, since an optimiser must not see them.

func (l *Legalizer) applyRequests() {
	if l.m.HasComplaints {
		l.checkCallees()
	}
	if len(l.m.TrapFunctions) > 0 {
		l.callTrapFunctions()
	}
	if r := l.f.Global().Requests; r != nil && len(r.EntryHooks)+len(r.ExitHooks) > 0 {
		l.callHooks(r)
	}
}

// newCall makes a call of a routine that returns nothing. All of its arguments have one attribute.
func (l *Legalizer) newCall(name string, attr ir.Attr, args ...ir.Value) ir.Inst {
	f := l.f
	callee := f.NewAddress(f.Extern("", name, ""), 0)
	list := f.NewList(args...)
	for range args {
		f.NewList(attr)
	}
	return ir.MakeCall(ir.CConv, 0, ir.Void, callee, list, len(args))
}

// callTrapFunctions is for -ftrap-function. The trap of a sanitizer passes its kind along.
func (l *Legalizer) callTrapFunctions() {
	f := l.f
	for _, v := range f.Code {
		in := f.Insts[v]
		isTrap := in.Op == ir.Intrinsic && (in.IntrinsicID() == ir.Trap || in.IntrinsicID() == ir.DebugTrap)
		if isTrap && in.TrapFunction() != 0 {
			call := l.newCall(l.m.TrapFunctions[in.TrapFunction()-1], ir.AttrZExt, f.List(&in)...)
			f.Insts[v] = call
		}
	}
}

// callHooks is for -pg and -finstrument-functions.
func (l *Legalizer) callHooks(r *ir.Requests) {
	f := l.f
	if f.Global().FuncAttrs&ir.Naked != 0 {
		return
	}
	l.oldCode, f.Code = f.Code, l.oldCode[:0]
	for _, b := range f.Order {
		span := &f.Blocks[b]
		code := l.oldCode[span.Start:span.End]
		span.Start = uint32(len(f.Code))
		if b == 0 {
			params := slices.IndexFunc(code, func(v ir.Value) bool { return f.Insts[v].Op != ir.Param })
			code = l.callHooksAt(code, params, r.EntryHooks)
		}
		if last := len(code) - 1; f.Insts[code[last]].Op == ir.Return {
			if mustTail := slices.IndexFunc(code, l.isMustTail); mustTail >= 0 {
				last = mustTail
			}
			code = l.callHooksAt(code, last, r.ExitHooks)
		}
		f.Code = append(f.Code, code...)
		span.End = uint32(len(f.Code))
	}
}

func (l *Legalizer) isMustTail(v ir.Value) bool {
	return l.f.Insts[v].Op == ir.Call && l.f.Insts[v].Flags&ir.MustTail != 0
}

// callHooksAt keeps the code before an index, adds the calls, and returns the rest.
func (l *Legalizer) callHooksAt(code []ir.Value, index int, hooks []string) []ir.Value {
	f := l.f
	f.Code = append(f.Code, code[:index]...)
	first := ir.Value(len(f.Insts))
	for _, hook := range hooks {
		var args []ir.Value
		switch {
		case hook == "__cyg_profile_func_enter", hook == "__cyg_profile_func_exit":
			args = l.tempList(f.NewAddress(f.ID, 0), l.returnAddress())
		case hook != "__cyg_profile_func_enter_bare" && l.target.Library.MCountTakesCaller:
			args = l.tempList(l.returnAddress())
		}
		f.Emit(l.newCall(hook, 0, args...))
	}
	f.Inherit(first, code[index])
	return code[index:]
}

func (l *Legalizer) returnAddress() ir.Value {
	depth := l.f.NewList(l.f.NewConst(ir.I32, 0))
	return l.f.Emit(ir.MakeIntrinsic(ir.ReturnAddress, l.word, 0, depth, 1))
}
