package diff

import (
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/dbgbuf/dbgbuf/dbgbuf/record"
	"github.com/dbgbuf/dbgbuf/hostread"
)

// keyed is the records of one side that have keys, in thread order.
type keyed struct {
	records []entry
	// keys has the records' keys side by side: the kind's index, then the key's scalars.
	keys    []uint64
	ends    []int // of each record's key
	threads int
}

func (k *keyed) key(i int) []uint64 {
	if i == 0 {
		return k.keys[:k.ends[0]]
	}
	return k.keys[k.ends[i-1]:k.ends[i]]
}

func sameThread(a, b hostread.Record) bool {
	az, ay, ax := a.ThreadOrder()
	bz, by, bx := b.ThreadOrder()
	return ax == bx && ay == by && az == bz && a.Launch() == b.Launch()
}

// keyScalar returns a scalar in a form that does not depend on its width.
func keyScalar(kind record.Kind, bits uint64) uint64 {
	if kind = kind.Scalar(); !kind.Float() {
		return bits
	}
	if v := kind.Float64(bits); !math.IsNaN(v) {
		return math.Float64bits(v)
	}
	return math.MaxUint64
}

func (c *comparison) readKeyed(side int) (*keyed, error) {
	// Without a filter, the tables' counts are exact. With one they may be far too many.
	records, words := 0, 0
	builtIn := map[string]keyColumn{}
	for _, k := range c.kinds {
		for _, key := range k.keys {
			if key.Field < 0 {
				builtIn[key.Name] = key
			}
		}
		for _, table := range k.tables[side] {
			if k.keys != nil {
				records, words = records+table.Records, words+table.Records*(1+len(k.keys))
			}
		}
	}
	if records >= math.MaxInt32 {
		return nil, errors.New("at most 2^31 records of a capture can be paired by key")
	}
	all := &keyed{records: make([]entry, 0, records), keys: make([]uint64, 0, words), ends: make([]int, 0, records)}
	sites, columns := siteCache{sites: c.sites}, map[string][]uint64{}
	for batch, err := range c.views[side].Batches() {
		if err != nil {
			return nil, err
		}
		for name, column := range builtIn {
			columns[name] = batch.Column(&column, columns[name])
		}
		row := -1
		for r := range batch.Records() {
			s := sites.of(r)
			if row++; s.kind == nil || s.kind.keys == nil {
				continue
			}
			if n := len(all.records); n == 0 || !sameThread(all.records[n-1].Record, r) {
				all.threads++
			}
			all.keys = append(all.keys, uint64(s.kind.index))
			for i := range s.kind.keys {
				key := &s.kind.keys[i]
				if key.Field < 0 {
					all.keys = append(all.keys, columns[key.Name][row])
					continue
				}
				field := s.fields[key.Field]
				for j := range key.Type.Scalars() {
					all.keys = append(all.keys, keyScalar(s.Table.Fields[field].Type.Kind, r.Scalar(field, j)))
				}
			}
			all.records, all.ends = append(all.records, entry{r, s}), append(all.ends, len(all.keys))
		}
	}
	return all, nil
}

// none is the index of no record.
const none = -1

// groupByKey returns, for each record of both sides, the first record of the lead that has
// its key, or none.
func groupByKey(lead, other *keyed) (leadGroups, otherGroups []int32) {
	// A slot has the top of a key's hash, and one more than its first record's index.
	slots := make([]uint64, 1<<bits.Len(uint(len(lead.records)*3/2)))
	mask, seed := uint64(len(slots)-1), rand.Uint64()
	group := func(side *keyed, add bool) []int32 {
		groups := make([]int32, len(side.records))
		var hashes [256]uint64
		for i := range groups {
			if i%len(hashes) == 0 {
				// Hashing ahead lets the processor overlap the slots' cache misses.
				for j := range min(len(hashes), len(groups)-i) {
					hashes[j] = hashKey(side.key(i+j), seed)
				}
			}
			hash := hashes[i%len(hashes)]
			at := hash & mask
			for slots[at] != 0 && (slots[at]>>32 != hash>>32 || !slices.Equal(lead.key(int(uint32(slots[at]))-1), side.key(i))) {
				at = (at + 1) & mask
			}
			if add && slots[at] == 0 {
				slots[at] = hash>>32<<32 | uint64(i+1)
			}
			groups[i] = int32(slots[at]) - 1
		}
		return groups
	}
	return group(lead, true), group(other, false)
}

func hashKey(key []uint64, seed uint64) uint64 {
	for _, word := range key {
		high, low := bits.Mul64(seed^word, 0x9E3779B97F4A7C15)
		seed = high ^ low
	}
	high, low := bits.Mul64(seed, 0xD6E8FEB86659FD93)
	return high ^ low
}

// pairByKey pairs the n-th record that has a key on one side with the n-th on the other.
func (c *comparison) pairByKey() error {
	if !slices.ContainsFunc(c.kinds, func(k *kind) bool { return k.keys != nil }) {
		return nil
	}
	var sides [2]*keyed
	for side := range sides {
		var err error
		if sides[side], err = c.readKeyed(side); err != nil {
			return err
		}
	}
	if sides[1].threads > sides[0].threads {
		c.lead = 1
	}
	lead, other := sides[c.lead], sides[1-c.lead]
	leadGroups, otherGroups := groupByKey(lead, other)
	trusted := c.trustInGroups(leadGroups, otherGroups)

	// waiting has each group's next record of the lead, and following the one after that.
	waiting, following := slices.Repeat([]int32{none}, len(leadGroups)), make([]int32, len(leadGroups))
	for i, group := range slices.Backward(leadGroups) {
		waiting[group], following[i] = int32(i), waiting[group]
	}
	partners, taken := make([]int32, len(otherGroups)), make([]bool, len(leadGroups))
	var unpaired []int
	for i, group := range otherGroups {
		switch e := &other.records[i]; {
		case !trusted(e.site.kind, group):
			partners[i] = none
			c.skip(*e)
		case group == none || waiting[group] == none:
			partners[i], unpaired = none, append(unpaired, i)
		default:
			partner := waiting[group]
			partners[i], taken[partner], waiting[group] = partner, true, following[partner]
			if c.lead == 0 {
				c.pair(&lead.records[partner], e)
			} else {
				c.pair(e, &lead.records[partner])
			}
		}
	}
	c.placeUnpaired(lead, other, partners, unpaired)
	for i, group := range leadGroups {
		if e := &lead.records[i]; !taken[i] && trusted(e.site.kind, group) {
			c.alone(c.lead, *e, e.Record, 0)
		} else if !taken[i] {
			c.skip(*e)
		}
	}
	return nil
}

// trustInGroups returns [kind.trusts] for the groups of groupByKey.
func (c *comparison) trustInGroups(leadGroups, otherGroups []int32) func(*kind, int32) bool {
	if !slices.ContainsFunc(c.kinds, func(k *kind) bool { return k.gaps != [2]bool{} }) {
		return func(*kind, int32) bool { return true }
	}
	counts := make([][2]int, len(leadGroups)+1)
	for _, group := range leadGroups {
		counts[group-none][c.lead]++
	}
	for _, group := range otherGroups {
		counts[group-none][1-c.lead]++
	}
	return func(k *kind, group int32) bool { return k.trusts(counts[group-none]) }
}

// placeUnpaired takes the records that the lead lacks. Each would have been logged beside
// the partner of a neighbour in its own thread: the one before it, unless the key of the one
// after it is more like its own.
func (c *comparison) placeUnpaired(lead, other *keyed, partners []int32, unpaired []int) {
	before, after := none, none
	for _, i := range unpaired {
		if i > after {
			for before = i; before >= 0 && partners[before] == none; {
				before--
			}
			for after = i; after < len(partners) && partners[after] == none; {
				after++
			}
		}
		e := other.records[i]
		likeness := func(neighbour int) int {
			if neighbour < 0 || neighbour == len(partners) || !sameThread(e.Record, other.records[neighbour].Record) {
				return 0
			}
			own, theirs, alike := other.key(i), other.key(neighbour), 1
			for j := 1; j < min(len(own), len(theirs)); j++ {
				if own[j] == theirs[j] {
					alike++
				}
			}
			return alike
		}
		switch {
		case likeness(after) > likeness(before):
			c.alone(1-c.lead, e, lead.records[partners[after]].Record, -1)
		case likeness(before) > 0:
			c.alone(1-c.lead, e, lead.records[partners[before]].Record, +1)
		default:
			c.alone(1-c.lead, e, hostread.Record{}, 0)
		}
	}
}
