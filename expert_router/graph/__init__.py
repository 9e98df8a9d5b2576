"""The case state and the LangGraph machine that moves it on."""
