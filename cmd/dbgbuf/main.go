// Command dbgbuf generates record macros, captures programs, and reads captures.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dbgbuf/dbgbuf/hostread/query"
)

// commands has one constructor per subcommand. Each file adds its own in an init.
var commands []func() *cobra.Command

// exitError ends the program with a given status, after printing err if there is one.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }
func (e *exitError) Unwrap() error { return e.err }

func main() { os.Exit(execute()) }

func execute() int {
	root := &cobra.Command{
		Use:           "dbgbuf",
		Short:         "Typed records from GPU kernels, in place of printf",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	err := root.Execute()
	if err == nil {
		return 0
	}
	exit := &exitError{status: 1, err: err}
	errors.As(err, &exit)
	if exit.err != nil {
		fmt.Fprintln(os.Stderr, "dbgbuf:", exit.err)
	}
	if mistake := new(query.Error); errors.As(err, &mistake) {
		fmt.Fprintln(os.Stderr, mistake.Pointer())
	}
	return exit.status
}
