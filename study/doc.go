// Package study runs one study for many participants, and turns their answers into norms. It knows nothing of HTTP.
//
// A [Plan] says what is asked. [Open] draws the design once, and keeps it in a record beside the answers.
// A [Visitor] joins, is dealt trials, and answers them one by one. Each step is on disk before its call returns,
// and the state in memory is only what the record's lines add up to, so a study can be killed at any point.
// [Study.Run] keeps the [Norms] up to date in the background.
package study
