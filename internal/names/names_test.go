package names

import "testing"

func TestSnake(t *testing.T) {
	for name, want := range map[string]string{
		"X": "x", "Hit": "hit", "PrimID": "prim_id", "UVCoord": "uv_coord", "PrimIDs": "prim_ids",
		"hitT": "hit_t", "Pos2D": "pos2d", "Vec3Len": "vec3_len", "Ray_Dir": "ray_dir", "NUsed": "n_used",
		"IDsSeen": "ids_seen", "RGB": "rgb", "Größe": "größe",
	} {
		if got := Snake(name); got != want {
			t.Errorf("Snake(%q) = %q, want %q", name, got, want)
		}
	}
}
