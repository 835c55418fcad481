package main

import (
	"github.com/spf13/cobra"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/hostread/export"
)

func init() { commands = append(commands, showCommand) }

func showCommand() *cobra.Command {
	var (
		input   reading
		columns columnFlags
		limit   int
		all     bool
	)
	cmd := &cobra.Command{
		Use:   "show FILE",
		Short: "Show records as tables, one per record type",
		Example: `  dbgbuf show run.dbg
  dbgbuf show run.dbg --record hit --where 'isnan(t)' --columns x,y,t
  dbgbuf show run.dbg --all --hex | less -S`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options := columns.options(cmd)
			if limit < 1 {
				return usageError("--limit must be at least 1; --all shows every row")
			}
			if !all {
				options.Limit = limit
			}
			return input.read(cmd, args[0], func(view hostread.View) error {
				shown := 0
				options.Progress = func(done, _ int) error { shown = done; return nil }
				err := export.Table(cmd.OutOrStdout(), view, options)
				if err == nil && shown == 0 && view.Capture().Len() > 0 {
					notice(cmd, "no record matches")
				}
				return err
			})
		},
	}
	input.addFlags(cmd)
	columns.addFlags(cmd)
	cmd.Flags().IntVar(&limit, "limit", 100, "show the first `N` rows of each table")
	cmd.Flags().BoolVar(&all, "all", false, "show every row")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	return cmd
}
