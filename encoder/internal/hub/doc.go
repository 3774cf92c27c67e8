// Package hub gets pinned parts of files on the Hugging Face hub: from the
// user's own folders if they are there, otherwise by a download that resumes.
// It hands out no byte that has not matched its SHA-256.
package hub
