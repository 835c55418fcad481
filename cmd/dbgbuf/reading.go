package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dbgbuf/dbgbuf/hostread"
	"github.com/dbgbuf/dbgbuf/internal/safetext"
)

// reading holds the flags that every reading command takes.
type reading struct {
	record string
}

func (r *reading) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.record, "record", "", "only records of this `NAME`, as info lists them")
}

// view applies the flags to a capture.
func (r *reading) view(capture *hostread.Capture) (hostread.View, error) {
	if r.record == "" {
		return capture.All(), nil
	}
	table, err := capture.Table(r.record)
	if err != nil {
		return hostread.View{}, err
	}
	return table.All(), nil
}

// read opens a capture and gives use the chosen records. Whatever is missing from the
// capture is said afterwards, where it cannot scroll away. A corrupted capture still
// gives its sound records, and then fails.
func (r *reading) read(cmd *cobra.Command, path string, use func(hostread.View) error) error {
	capture, incomplete := hostread.Open(path)
	if capture == nil {
		return incomplete
	}
	defer capture.Close()
	view, err := r.view(capture)
	if err == nil {
		err = use(view)
	}
	if ending := capture.Origin().Ending; ending != "" {
		notice(cmd, ending)
	}
	for _, text := range capture.Notices() {
		notice(cmd, text)
	}
	if err == nil && errors.Is(incomplete, hostread.ErrCorrupted) {
		return incomplete
	}
	if incomplete != nil {
		notice(cmd, incomplete.Error())
	}
	return err
}

// notice tells the user something on stderr.
func notice(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "dbgbuf:", safetext.Line(text))
}
