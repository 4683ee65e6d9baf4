package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"text/tabwriter"

	"gitea-mcp/internal/config"
	"gitea-mcp/internal/doctor"
)

type doctorCommand struct{}

func (doctorCommand) Help() string {
	return `Run it with the settings of the server. It prints a line for each check, changes nothing, and exits with 1 if a check fails.

Examples:

  gitea-mcp doctor
  kubectl exec deploy/gitea-mcp -- /gitea-mcp doctor`
}

func (doctorCommand) Run(st starter) error {
	var findings []doctor.Finding
	if a, err := st.start(config.Serve, slog.LevelError); err != nil {
		findings = []doctor.Finding{doctor.Unusable(err)}
	} else {
		findings = doctor.Patient{Settings: a.settings, Forge: a.forge, Owners: a.owners.Names(), Issuers: issuers(a.settings), Tools: len(a.tools.Tools())}.Examine(untilSignal())
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, f := range findings {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Grade, f.Subject, f.Text)
	}
	if err := table.Flush(); err != nil || !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Grade == doctor.Fail }) {
		return err
	}
	return errors.New("a check failed; its line says what to do")
}
