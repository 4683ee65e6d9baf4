package forge

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAWorkflowThatAsksForItIsStartedByHand(t *testing.T) {
	for on, want := range map[string]string{
		"workflow_dispatch":                 "<nil>",
		"[push, workflow_dispatch]":         "<nil>",
		"\n  push:\n  workflow_dispatch:":   "<nil>",
		"push":                              "no workflow_dispatch",
		"{push: {tags: workflow_dispatch}}": "no workflow_dispatch",
		"[":                                 "cannot be read",
		"{workflow_dispatch: {inputs: {a: {required: true}}}}":             `"a" is required`,
		"{workflow_dispatch: {inputs: {a: {required: true, default: 0}}}}": "<nil>",
	} {
		if got := fmt.Sprint(CheckInputs([]byte("on: "+on), nil)); !strings.Contains(got, want) {
			t.Errorf("on: %s gives %s, want %s", on, got, want)
		}
	}
}
