package result

// Diagnosis is one mistake in the settings or the mapping that would explain most findings.
type Diagnosis struct {
	// Test is the test of doctor that shows it.
	Test    string `json:"test"`
	Account string `json:"account,omitempty"`
	// Text says what was seen, and Remedy what to change. Both are whole sentences.
	Text   string `json:"text"`
	Remedy string `json:"remedy"`
	// Explains is how many of the Open findings would follow from it.
	Explains int `json:"explains"`
	Open     int `json:"open"`
}
