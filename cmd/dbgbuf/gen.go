package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/dbgbuf/dbgbuf/codegen"
)

func init() { commands = append(commands, genCommand) }

func genCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "gen [FILE.go]",
		Short: "Generate macros and decoders for structs marked //dbgbuf:record",
		Long: "Write FILE_dbgbuf.cuh, with a macro for each struct in FILE.go that is marked //dbgbuf:record,\n" +
			"and FILE_dbgbuf.go, with its decoder. Under go generate, FILE.go is the file with the directive.",
		Example: "  //go:generate go tool dbgbuf gen\n  dbgbuf gen records.go",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path := append(args, os.Getenv("GOFILE"))[0]
			if path == "" {
				return errors.New("name the Go file that declares the records, or run this through go generate")
			}
			files, err := codegen.Generate(path)
			if err != nil {
				return err
			}
			return codegen.Write(files)
		},
	}
}
