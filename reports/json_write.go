package reports

import (
	"encoding/json"
	"io"
)

// WriteJSON writes any value as every command does: indented, and with no escapes meant for HTML.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
