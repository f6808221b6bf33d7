package result

// Causes lists every cause.
var Causes = []Cause{
	SettledTwice, DoubleSubmit, CrossPSPFailover, NoKey, NewKeyOnRetry, KeyExpired, KeyNotHonoured, UnrecordedCall,
	Lookalike, AlsoChargedBack, KeyCollision, TwoOrders, RecordedTwice, AttemptFailed, OutcomeUnknown, NoAttempt, NoRecord,
	IntentCancelled, IntentOpen, Reversed, NotSettled, CaptureFailed, NeverCaptured, Expiring, MarkedPaid, WrongCurrency,
	MinorUnits, Differs, OverIntent, UnderIntent, AcrossIntents, AcrossOperations, PayloadChanged, AttemptNotSucceeded,
	EventRedelivered, PostedTwice, UnpostedCharge, UnpostedRefund, UnpostedPayout, UnpostedChargeback, Legs, Vanished,
	DayTotal, BatchTotal, NotArrived, Short, Over, CreditedTwice, EqualCredit, AboveSchedule, Gap, Late, BadFormat,
	BadValue, NoAccess, ControlTotal, Empty, Behind, Silent, Changed, TooCommon, UnknownType,
}
