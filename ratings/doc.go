// Package ratings reads and edits the tables in which people rate items.
//
// A [Layout] says which columns are items, values, raters and traits, and in what form.
// What it leaves open is proposed from the headings and the items' names. If one layout
// fits, it is read. If several do, the error lists the options that choose them.
//
// A [Matcher] finds the items that a table's names refer to. An [Editor] adds one
// rater's answers to a file, and keeps a journal of them beside it.
// docs/formats.md has the rules.
package ratings
