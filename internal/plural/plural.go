// Package plural counts things in messages.
package plural

import "fmt"

// Of returns "1 record" or "2 records", for a noun whose plural ends in s.
func Of(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
