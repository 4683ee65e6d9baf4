package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A section is one part of the report: it measures, prints its tables and
// judges its targets.
type section struct {
	name  string   // selects it in -only
	rows  []string // select one of its rows in -only
	title string
	run   func(context.Context, *rig, *report) error
}

// sections ends with those that make the forge large, so that the others find it small.
func sections() []section {
	return []section{eightJobs(), latency(), farForge(), everyTool(), throughput(), waysIn(), toolList(), footprint(), soak(), codeSearch(), largeForge()}
}

// A selection names sections and rows. An empty one selects everything.
type selection []string

func selectable() []string {
	var names []string
	for _, s := range sections() {
		names = append(append(names, s.name), s.rows...)
	}
	return names
}

func parseSelection(list string) (selection, error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for _, name := range names {
		if !slices.Contains(selectable(), name) {
			return nil, fmt.Errorf("no section or row is named %q", name)
		}
	}
	return names, nil
}

func (only selection) has(names ...string) bool {
	return len(only) == 0 || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(only, name) })
}

func (only selection) wants(s section) bool {
	return only.has(s.name) || only.has(s.rows...)
}
