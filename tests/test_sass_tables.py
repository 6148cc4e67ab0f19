"""Every row of the opcode tables, against the instruction set as NVIDIA's "CUDA Binary Utilities" lists it."""

import pytest

from compiled import CATALOGUE
from stalltree.readers.nvidia.sass.blame import blame
from stalltree.readers.nvidia.sass.decoded_kernel import DecodedKernel
from stalltree.readers.nvidia.sass.listing import Instruction, Listing
from stalltree.readers.nvidia.sass.opcodes import Opcodes
from stalltree.readers.nvidia.sass.operations import decode
from stalltree.readers.nvidia.sass.techniques import instruction_mix

OPCODES = Opcodes(CATALOGUE, None)

# Each opcode, in alphabetical order, with the architecture that introduced it where that is later than Volta.
ROLES = {
    "async_copy": "LDGSTS:80",
    "async_matrix": "BGMMA:90 HGMMA:90 IGMMA:90 QGMMA:90 UTCHMMA:100 UTCIMMA:100 UTCOMMA:100 UTCQMMA:100",
    "atomic": "ATOM ATOMG RED REDG:90",
    "barrier": "BAR UCGABAR_WAIT:90",
    "branch": "BMOV BRA BREAK BRX BRXU:75 BSSY BSYNC CALL JMP JMX JMXU:75 RET",
    "bulk_copy": "UBLKCP.S.G:90 UTMALDG:90",
    "bulk_store": "UBLKCP.G.S:90 UBLKRED:90 UTMAREDG:90 UTMASTG:90",
    "compare": "FSETP.GT.AND HSETP2.GT.AND ISETP PLOP3 PSETP",
    "constant": "B2R LDC LDCU:100 R2UR:75 S2R S2UR:75",
    "copy_wait": "DEPBAR",
    "fence": "CCTL CGAERRBAR:90 ERRBAR FENCE:90 MEMBAR",
    "float": """FADD FADD2:100 FADD32I FFMA FFMA2:100 FFMA32I FHADD:100 FHFMA:100 FMNMX FMNMX3:100 FMUL FMUL2:100
        FMUL32I FSEL FSET FSWZADD HADD2 HADD2_32I HFMA2 HFMA2_32I HMNMX2:80 HMUL2 HMUL2_32I HSET2 QADD4:100 QFMA4:100
        QMUL4:100 VHMNMX:90""",
    "fp64": "DADD DFMA DMUL DSETP",
    "global_load": "LD LDG LDGMC.E.ADD.F32x4.RN:90",
    "global_store": "ST STG",
    "integer": """BMSK IABS IADD IADD3 IADD32I IDP.4A.S8.S8 IDP4A IMAD IMNMX IMUL IMUL32I ISCADD ISCADD32I LEA LOP LOP3
        LOP32I MOV MOV32I PRMT SEL SGXT SHF SHL SHR VABSDIFF VABSDIFF4 VIADD:90 VIADDMNMX:90 VIMNMX:90 VIMNMX3:90""",
    "local": "LDL STL",
    "matrix": "BMMA:75 DMMA:80 HMMA IMMA OMMA:100 QMMA:89",
    "matrix_wait": "WARPGROUP.DEPBAR.LE:90",
    "mbarrier": "ARRIVES:80 SYNCS.ARRIVE:90 UTCBAR:100",
    "mbarrier_wait": "SYNCS.PHASECHK.TRANS64:90",
    "packing": "F2FP.F16.F32.PACK_AB F2IP I2FP.F32.S32 I2IP",
    "shared_atomic": "ATOMS REDAS.ADD:90",
    "shared_load": "LDS LDSM:75",
    "shared_store": "STAS:90 STS STSM:90",
    "shuffle": "CREDUX:100 MATCH MOVM:75 REDUX:80 SHFL",
    "special": "BREV F2F F2I FCHK FLO FRND I2F I2I MUFU POPC",
    "tensor_memory": "LDT:100 LDTM:100 STT:100 STTM:100 UTCCP.T.S:100 UTCSHIFT:100",
    "texture": "SUATOM SULD SURED SUST TEX TLD TLD4 TMML TXD TXQ",
    "uniform": """UBMSK:75 UBREV:75 UCLEA:75 UF2F:100 UF2FP:80 UF2I:100 UF2IP:100 UFADD:100 UFFMA:100 UFHADD:100
        UFHFMA:100 UFLO:75 UFMNMX:100 UFMUL:100 UFRND:100 UFSEL:100 UFSET:100 UFSETP:100 UI2F:100 UI2FP:100 UI2I:100
        UI2IP:100 UIABS:100 UIADD3:75 UIMAD:75 UIMNMX:100 UISETP:75 ULDC:75 ULEA:75 ULEPC:90 ULOP:75 ULOP3:75 ULOP32I:75
        UMOV:75 UP2UR:75 UPLOP3:75 UPOPC:75 UPRMT:75 UPSETP:75 UR2UP:75 USEL:75 USGXT:75 USHF:75 USHL:75 USHR:75
        UVIADD:100 UVIMNMX:100 VOTEU:75""",
}
BY_ARCHITECTURE = {architecture: Opcodes(CATALOGUE, architecture) for architecture in (70, 75, 80, 89, 90, 100)}


def operation(text):
    return decode(Instruction(0, text, {}), OPCODES)


def kernel_of(*rows):
    """Returns a kernel of (text, counters) pairs. An instruction runs once unless its counters say otherwise."""
    instructions = [Instruction(16 * n, text, {"instructions": 1, **own}) for n, (text, own) in enumerate(rows)]
    return DecodedKernel(Listing(instructions, 0), OPCODES)


@pytest.mark.parametrize("role", ROLES)
def test_an_opcode_has_its_role_from_its_architecture_on(role):
    for opcode, _, since in (entry.partition(":") for entry in ROLES[role].split()):
        found = {architecture: opcodes.role_of(opcode) for architecture, opcodes in BY_ARCHITECTURE.items()}
        assert found == {each: role if each >= int(since or 0) else "other" for each in found}, opcode


@pytest.mark.parametrize("space", ["global", "shared", "local"])
@pytest.mark.parametrize("access", ["load", "store"])
def test_an_unreadable_instruction_has_the_role_of_its_access(space, access):
    assert OPCODES.role_of("???", f"{space} {access}") == ("local" if space == "local" else f"{space}_{access}")


def test_wide_loads_and_divisions_are_counted():
    opcodes = "LDG.E.128 LDG.E.256 LD.E.128 LDG.E.64 LDS.128 LDSM.16 LDS.64 FCHK I2F.U32.RP MUFU.RCP64H MUFU.RCP I2F"
    mix = instruction_mix(kernel_of(*((f"{opcode} R0, R1", {}) for opcode in opcodes.split())))
    assert [mix[f"ops.{name}"] for name in ("wide_global", "wide_shared", "division")] == [3 / 12, 2 / 12, 3 / 12]


@pytest.mark.parametrize(
    ("flow", "opcodes"),
    {
        "jump": "BRA BRA.U JMP",
        "branch": "BRA.CONV BRA.DIV",
        "indirect": "BRX BRXU JMX JMXU",
        "call": "CALL.REL",
        "return": "RET.REL",
        "exit": "EXIT KILL",
        "": "BSSY BSYNC",
    }.items(),
)
def test_how_an_opcode_leaves_its_block(flow, opcodes):
    assert {operation(opcode).flow for opcode in opcodes.split()} == {flow}


@pytest.mark.parametrize(
    ("opcodes", "operands", "written"),
    [
        ("BAR BRA BREAK BRX BRXU BSSY BSYNC CALL DEPBAR EXIT JMP JMX JMXU NANOSLEEP RET", "R0, R1", ""),
        ("WARPGROUP WARPSYNC YIELD", "R0, R1", ""),
        ("ATOM ATOMG ELECT LD LDG LOP3 MATCH SHFL TEX TLD ULOP3", "P0, R0, R1", "P0 R0"),
        ("ISETP", "P0, P1, P2, R1", "P0 P1"),
        ("IADD3", "R0, P0, P1, P2, R1", "R0 P0 P1"),
        ("STG", "[R0], R1", ""),
    ],
)
def test_which_operands_are_written(opcodes, operands, written):
    assert {operation(f"{opcode} {operands}").writes for opcode in opcodes.split()} == {frozenset(written.split())}


# A register holds 32 bits. An m16n8k16 product of fp16 has 16 * 16 * 16 / 32 bits of A per thread, so 4 registers.
@pytest.mark.parametrize(
    ("widths", "opcodes"),
    [
        ([1], "CS2R.32 FADD LDSM.16.M88"),
        ([2], "ATOMG.ADD.F64 CS2R DADD DFMA DMMA.884 DMUL DSETP F2I.S64.F64 F2I.U64.F64 FRND.F64 I2F.F64.S64"),
        ([2], "I2F.F64.U64 LDG.E.64 LDGMC.BF16x4 LDGMC.F16x4 LDGMC.F32x2 LDGMC.F64 LDSM.16.M88.2 LEPC RED.ADD.F64"),
        ([2], "REDG.ADD.F64 STSM.16.M88.2"),
        ([4], "LDG.E.128 LDGMC.BF16x8 LDGMC.F16x8 LDGMC.F32x4 LDSM.16.M88.4 STSM.16.M88.4"),
        ([8], "LDG.E.256"),
        ([2, 1], "F2F.F64.F32 F2I.S64 F2I.U64 I2F.F64"),
        ([1, 2], "F2F.F32.F64 F2I.F64 I2F.S64 I2F.U64"),
        ([2, 1, 1, 2], "IMAD.WIDE IMMA.8816 UIMAD.WIDE"),
        ([1, 1, 1, 2], "IMAD.HI"),
        ([2, 2, 1, 2], "HMMA.1688.F16"),
        ([2, 4, 2, 2], "HMMA.16816.F16"),
        ([4, 2, 1, 4], "HMMA.1684.F32.TF32 HMMA.1688.F32 IMMA.16816"),
        ([4, 4, 2, 4], "HMMA.16816.F32 HMMA.1688.F32.TF32 IMMA.16832 QMMA.16832.F32"),
    ],
)
def test_the_registers_that_each_operand_spans(widths, opcodes):
    widths = widths if len(widths) > 1 else widths * 2
    expected = {f"R{10 * operand + n}" for operand, width in enumerate(widths) for n in range(width)}
    for opcode in opcodes.split():
        decoded = operation(f"{opcode} {', '.join(f'R{10 * operand}' for operand in range(len(widths)))}")
        assert decoded.writes | decoded.reads == expected, opcode


ONE_OF_EACH_ROLE = {role: opcodes.split()[0].partition(":")[0] for role, opcodes in ROLES.items()}


@pytest.mark.parametrize(
    ("stall", "roles"),
    {
        "long_scoreboard": "async_copy atomic global_load global_store local mbarrier mbarrier_wait"
        " tensor_memory texture",
        "short_scoreboard": "constant fp64 shared_atomic shared_load shared_store shuffle special",
        "barrier": "barrier",
        "membar": "fence",
        "mio_throttle": "async_copy global_load global_store shared_atomic shared_load shared_store shuffle special",
        "lg_throttle": "async_copy atomic global_load global_store local",
        "tex_throttle": "fp64 texture",
        "drain": "atomic global_store",
    }.items(),
)
def test_the_roles_that_a_stall_is_moved_to(stall, roles):
    def takes_the_sample(opcode):
        kernel = kernel_of((f"{opcode} R0, R8", {}), ("IADD3 R4, R0", {f"stall.{stall}": 1}))
        return f"stall.{stall}" in blame(kernel).counters[0]

    assert [role for role, opcode in ONE_OF_EACH_ROLE.items() if takes_the_sample(opcode)] == roles.split()


@pytest.mark.parametrize(
    ("stall", "opcode", "counter"),
    [
        ("stall.mio_throttle", "LDS", "shared.wavefronts"),
        ("stall.lg_throttle", "LDG", "gmem.sectors"),
        ("stall.lg_throttle", "LDL", "local.sectors_touched"),
        ("stall.drain", "STG", "gmem.sectors"),
    ],
)
def test_a_queues_stall_is_shared_by_traffic_or_else_by_executions(stall, opcode, counter):
    kernel = kernel_of((opcode, {counter: 30}), (opcode, {"instructions": 10}), ("EXIT", {stall: 8}))
    assert [counters.get(stall) for counters in blame(kernel).counters] == [8 * 30 / 40, 8 * 10 / 40, None]
