package xls

// The tokens of a formula. From tokenArray on, each has two more codes, which differ only in how Excel
// evaluates it.
const (
	tokenShared      = 0x01
	tokenTable       = 0x02
	tokenPlus        = 0x12
	tokenMinus       = 0x13
	tokenPercent     = 0x14
	tokenParentheses = 0x15
	tokenMissing     = 0x16
	tokenString      = 0x17
	tokenAttribute   = 0x19
	tokenError       = 0x1C
	tokenBool        = 0x1D
	tokenInteger     = 0x1E
	tokenNumber      = 0x1F
	tokenArray       = 0x20
	tokenFunction    = 0x21
	tokenVariadic    = 0x22
	tokenName        = 0x23
	tokenCell        = 0x24
	tokenArea        = 0x25
	tokenMemArea     = 0x26
	tokenMemError    = 0x27
	tokenMemNoMem    = 0x28
	tokenMemFunction = 0x29
	tokenCellError   = 0x2A
	tokenAreaError   = 0x2B
	tokenCellOffset  = 0x2C
	tokenAreaOffset  = 0x2D
	tokenMemAreaN    = 0x2E
	tokenMemNoMemN   = 0x2F
	tokenLinkedName  = 0x39
	tokenCell3D      = 0x3A
	tokenArea3D      = 0x3B
	tokenCellError3D = 0x3C
	tokenAreaError3D = 0x3D
)

// A precedence says how tightly an operator binds.
type precedence int

const (
	comparison precedence = iota
	concatenation
	addition
	multiplication
	power
	unary
	union
	intersection
	span
	operand
)

// binaryOperators holds the operators by token.
var binaryOperators = map[int]expression{
	0x03: {text: "+", precedence: addition},
	0x04: {text: "-", precedence: addition},
	0x05: {text: "*", precedence: multiplication},
	0x06: {text: "/", precedence: multiplication},
	0x07: {text: "^", precedence: power},
	0x08: {text: "&", precedence: concatenation},
	0x09: {text: "<", precedence: comparison},
	0x0A: {text: "<=", precedence: comparison},
	0x0B: {text: "=", precedence: comparison},
	0x0C: {text: ">=", precedence: comparison},
	0x0D: {text: ">", precedence: comparison},
	0x0E: {text: "<>", precedence: comparison},
	0x0F: {text: " ", precedence: intersection},
	0x10: {text: ",", precedence: union},
	0x11: {text: ":", precedence: span},
}
