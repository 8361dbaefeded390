package explain

import "context"

// A passKind says whose pass is guilty, and so how it is switched and in what form it leaves the code.
type passKind uint8

const (
	// llvmOptimiserPass is one of clang's. Its switches are LLVM's options for [build.Workbench.Optimise], on
	// what Input returns. The result goes through the back end that the diagnosis calls its referee.
	llvmOptimiserPass passKind = iota
	// llvmBackEndPass is one of clang's or llc's. Its switches are LLVM's options for [build.Workbench.Generate],
	// on the optimised IR.
	llvmBackEndPass
	// The switches of the rest are flags that follow the bad side's own. For ltoPass they go to the link, and
	// for ltoFilePass to one of the files, while the link runs no pass.
	gccPass
	rustcPass
	ltoPass
	ltoFilePass
	translatorPass
)

// A guiltyPass is the pass that breaks the culprit, as a way to compile its file with the pass and without.
type guiltyPass struct {
	kind passKind
	// name is as in the compiler's log.
	name string
	// The test fails with the switches of with, and passes with those of without. LLVM's stop the pipeline just
	// after and just before the pass. They count the passes that run, so they hold only for this very input.
	with, without []string
	// option is set if one of LLVM's turns the pass off, where no limit can.
	option string
	// link writes the hybrid whose culprit is compiled with some switches.
	link func(ctx context.Context, switches []string, output string) error
	// snapshots returns the code just before the pass and just after it. It is nil if the compiler cannot show that.
	snapshots func(context.Context) (before, after snapshot, err error)
	// A pass of the back end in rustc or a link has these. backEndInput returns the module as the optimiser leaves
	// it, and log is what LLVM prints with the switches of with.
	backEndInput func(context.Context) (snapshot, error)
	log          func(context.Context) (string, error)
	// objects returns the code that comes of some switches, with line tables. It serves if no snapshot has places.
	objects func(ctx context.Context, switches []string) ([]byte, error)
	// taken holds the snapshots, once the search for the lines has asked for them.
	taken []snapshot
}

// A snapshot is the code of the culprit's file between two passes.
type snapshot struct {
	// isBitcode is set for LLVM's bitcode. Otherwise data is the compiler's own dump, as text. gcc's marks each
	// statement with [FILE:LINE:COLUMN].
	isBitcode bool
	data      []byte
}
