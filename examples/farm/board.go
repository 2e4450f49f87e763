package main

import (
	"math/bits"
	"slices"
)

// board marks the squares of the next row that are attacked from above, and along
// each diagonal.
type board struct{ columns, left, right uint }

func boardOf(placed task) (b board) {
	for _, column := range placed {
		b = b.place(1 << column)
	}
	return b
}

func (b board) place(square uint) board {
	return board{b.columns | square, (b.left | square) << 1, (b.right | square) >> 1}
}

func (b board) safe() uint { return (1<<*queens - 1) &^ (b.columns | b.left | b.right) }

func (b board) solutions() (count int) {
	if b.columns == 1<<*queens-1 {
		return 1
	}
	for safe := b.safe(); safe != 0; safe &= safe - 1 {
		count += b.place(safe & -safe).solutions()
	}
	return count
}

// openings lists the ways to go on until that many rows are placed.
func openings(placed task, rows int) (tasks []task) {
	if len(placed) == rows {
		return []task{placed}
	}
	for safe := boardOf(placed).safe(); safe != 0; safe &= safe - 1 {
		tasks = append(tasks, openings(append(slices.Clip(placed), bits.TrailingZeros(safe)), rows)...)
	}
	return tasks
}
