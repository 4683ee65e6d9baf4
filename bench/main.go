// Command bench measures gitea-mcp beside its peers against one throwaway real
// Gitea, and prints the figures as Markdown. docs/benchmark.md has the method.
//
// A part of the report is a [section] in a section_*.go file; a row of the
// latency table is a [read] in a read_*.go file, and a [job] is in a job_*.go file.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

type options struct {
	only   selection
	rounds int
	page   string
	chart  string
}

func main() {
	var opts options
	flag.Func("only", "run only these `names`, comma-separated: "+strings.Join(selectable(), ", "),
		func(list string) (err error) {
			opts.only, err = parseSelection(list)
			return err
		})
	flag.IntVar(&opts.rounds, "rounds", 20, "timed calls behind each figure")
	flag.StringVar(&opts.page, "write", "", "also replace the figures in this Markdown `file`, and draw its chart beside it")
	flag.StringVar(&opts.chart, "chart", "", "also draw what was measured in this SVG `file`")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options) (err error) {
	if opts.rounds < 1 {
		return errors.New("-rounds must be 1 or more")
	}
	var doc *page
	if opts.page != "" {
		if len(opts.only) > 0 {
			return errors.New("-write replaces every figure, so it needs a whole run: drop -only")
		}
		if doc, err = openPage(opts.page); err != nil {
			return err
		}
	}

	r := &rig{options: opts}
	defer r.close()
	if err := r.open(ctx); err != nil {
		return err
	}

	var figures, targets strings.Builder
	rep := &report{out: io.MultiWriter(os.Stdout, &figures)}
	if err := describeSetup(ctx, r, rep); err != nil {
		return err
	}
	for _, s := range sections() {
		if !opts.only.wants(s) {
			continue
		}
		rep.heading(s.title)
		start := time.Now()
		if err := errors.Join(s.run(ctx, r, rep), ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintf(os.Stderr, "bench: %s took %s\n", s.name, time.Since(start).Round(time.Second))
	}
	rep.out = io.MultiWriter(os.Stdout, &targets)
	rep.conclude()
	if opts.chart != "" {
		if err := rep.chart.save(opts.chart); err != nil {
			return err
		}
	}

	if rep.broken {
		return errors.New("some calls failed or gave a wrong answer; they are listed above")
	}
	if doc != nil {
		return doc.publish(rep.chart, targets.String()+figures.String())
	}
	return nil
}
