package blame

// A set of suspects is a slice of their numbers in ascending order.

import "slices"

func has(set []int, suspect int) bool {
	_, found := slices.BinarySearch(set, suspect)
	return found
}

func contains(set, subset []int) bool {
	return !slices.ContainsFunc(subset, func(suspect int) bool { return !has(set, suspect) })
}

func union(a, b []int) []int {
	set := slices.Concat(a, b)
	slices.Sort(set)
	return slices.Compact(set)
}

func without(set, removed []int) []int {
	return slices.DeleteFunc(slices.Clone(set), func(suspect int) bool { return has(removed, suspect) })
}

// eachWith adds the same suspects to each set.
func eachWith(sets [][]int, added []int) [][]int {
	larger := make([][]int, len(sets))
	for i, set := range sets {
		larger[i] = union(set, added)
	}
	return larger
}

// pick returns the elements at some indices.
func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}
