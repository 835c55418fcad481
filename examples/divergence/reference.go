package main

import "github.com/dbgbuf/dbgbuf/dbgbuf"

const rows, cols, depth, tileSide = 40, 44, 46, 16

// a and b are the matrices, with zeros beyond their depth. Their products are exact.
func a(row, k uint32) float32 {
	if k >= depth {
		return 0
	}
	return float32(1 + (7*row+3*k)%11)
}

func b(k, col uint32) float32 {
	if k >= depth {
		return 0
	}
	return float32(1 + (5*k+col)%13)
}

// reference multiplies the matrices in a plain loop, and logs what the kernel should. It has
// no threads: the records' keys pair them with the kernel's.
func reference() *dbgbuf.Writer {
	w := new(dbgbuf.Writer)
	for row := range uint32(rows) {
		for col := range uint32(cols) {
			var sum float32
			for start := uint32(0); start < depth; start += tileSide {
				tile := start / tileSide
				dbgbuf.Log(w, dbgbuf.Thread{}, Load{row, col, tile, a(row, start+col%tileSide), b(start+row%tileSide, col)})
				for k := start; k < start+tileSide; k++ {
					sum += a(row, k) * b(k, col)
				}
				dbgbuf.Log(w, dbgbuf.Thread{}, Partial{row, col, tile, sum})
			}
		}
	}
	return w
}
