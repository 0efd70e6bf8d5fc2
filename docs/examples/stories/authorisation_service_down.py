"""Nothing is known to have changed, and that is not the same as current."""

import asyncio

import stillgreen

ledger = stillgreen.Client(":memory:")
service = {"up": True}


async def may_export() -> dict[str, bool]:
    """Stands for a call with the program's own credentials, or by its own MCP client."""
    if not service["up"]:
        raise ConnectionError("the service answered 503")
    return {"allowed": True}


async def main() -> None:
    permission = await ledger.aobserve("may-export", reader=may_export)
    layout = await ledger.adecide("Write CSV", on=await ledger.aobserve("format", reader=lambda: "csv"))

    @ledger.guarded(await ledger.adecide("The user may export", on=permission))
    async def export() -> None:
        print("ran: the data is exported")

    await export()
    service["up"] = False
    try:
        await export()
    except stillgreen.Blocked as blocked:
        print("blocked:", blocked.state, blocked.causes[0].message)
    print("the format:", (await ledger.acheck(layout)).state)


asyncio.run(main())
