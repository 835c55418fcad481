// Package gputest holds every test and benchmark that needs a GPU, so that one binary
// carries them all. They skip where there is none; scripts/gpu.sh runs them.
package gputest
