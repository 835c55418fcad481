//go:build !cgo

package main

import "errors"

func onCPU() (*renderer, error) {
	return nil, errors.New("running on the CPU needs cgo: install g++, and leave CGO_ENABLED unset")
}
