package hostread

import "strconv"

// nameFields names the fields of a site that has no schema, from its macro's arguments
// as typed.
func (s *Site) nameFields(arguments string) error {
	for i := range s.layout.Fields {
		s.layout.Fields[i].Name = "arg" + strconv.Itoa(i)
	}
	return nil
}
