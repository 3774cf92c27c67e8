// Package identify tells whom a photo shows, among the people of a [Gallery],
// and leaves strangers unnamed.
//
// The default rule learns from the gallery which differences do not tell people
// apart, and compares photos by cosine without them. The entropy rule of Cao and
// Li ("Face recognition based on manifold learning and Rényi entropy", 2010) and
// its baselines are there for comparison. Whatever the rule, the gallery tries it
// on its own people, left out in turn, to learn how well a stranger can match.
package identify
