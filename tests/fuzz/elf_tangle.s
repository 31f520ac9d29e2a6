# Damaged DWARF: each of 64 nested blocks names its own child as its sibling.
	.text
function:
	.fill 64, 1, 0x90

	.section .debug_abbrev
	.byte 1, 0x11, 1, 0x11, 0x01, 0x12, 0x0b, 0, 0	# A unit, with an address and a size.
	.byte 2, 0x2e, 1, 0x11, 0x01, 0x12, 0x0b, 0, 0	# A function, likewise.
	.byte 3, 0x0b, 1, 0x01, 0x13, 0, 0		# A block, with a sibling.
	.byte 0

	.section .debug_info
unit:
	.long end - unit - 4
	.short 4	# The version.
	.long 0		# Where its abbreviations are.
	.byte 8		# The size of an address.
	.irp kind, 1, 2
	.byte \kind
	.quad function
	.byte 64
	.endr
	.rept 64
	.byte 3
	.long . + 4 - unit
	.endr
	.fill 66, 1, 0
end:
