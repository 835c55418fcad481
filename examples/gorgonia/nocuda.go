//go:build !cuda

package main

import "log"

func main() {
	log.Fatal("this example needs a GPU and the CUDA toolkit: scripts/with-cuda.sh /usr/local/cuda go run -tags cuda ./examples/gorgonia")
}
