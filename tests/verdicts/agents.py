"""Puts command lines to a real agent, through a mock model API on loopback, and returns its verdicts.

No command line is run: the agent's shell is a stand-in, or exits from its start-up file.
"""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CALLS_PER_REPLY = 40
SECONDS_PER_RUN = 120


@contextmanager
def mock_api(reply):
    """Serves `reply(request)`, a list of server-sent events, and yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            body = ""
            for event in reply(request):
                if "type" in event:
                    body += f"event: {event['type']}\n"
                body += f"data: {json.dumps(event)}\n\n"
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()


@contextmanager
def session(root, command, variables):
    """Starts an agent in the scratch project. Yields a function that sends it a message, and its messages."""
    (root / "tmp").mkdir()
    (root / "bin").mkdir()
    (root / "bin/bash").write_text("#!/bin/sh\nexit 0\n")
    (root / "bin/bash").chmod(0o755)
    (root / "home/.bash_profile").write_text("exit 0\n")
    environment = {
        "HOME": str(root / "home"),
        "TMPDIR": str(root / "tmp"),
        "PATH": f"{root}/bin:{os.environ['PATH']}",
        "SHELL": str(root / "bin/bash"),
        "BASH_ENV": str(root / "home/.bash_profile"),
        "LANG": "C.UTF-8",
        **variables,
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    agent = subprocess.Popen(command, cwd=root / "home/proj", env=environment, text=True, **pipes)
    deadline = threading.Timer(SECONDS_PER_RUN, agent.kill)
    deadline.start()

    def send(message):
        print(json.dumps(message), file=agent.stdin, flush=True)

    try:
        yield send, (json.loads(line) for line in agent.stdout if line.startswith("{"))
    finally:
        deadline.cancel()
        agent.kill()
        agent.wait()


def batches(lines):
    """The lines with their indices, a few at a time."""
    numbered = list(enumerate(lines))
    return (numbered[at : at + CALLS_PER_REPLY] for at in range(0, len(numbered), CALLS_PER_REPLY))


def claude(program, root, lines):
    verdicts = {}
    waiting = batches(lines)

    def reply(request):
        batch = next(waiting, []) if request.get("tools") else []
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"m{len(verdicts)}", "type": "message", "role": "assistant", "content": [], "usage": usage}
        yield {"type": "message_start", "message": message | {"model": request["model"]}}
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash", "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps({"command": line})},
            )
            for number, line in batch
        ]
        done = ({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})
        for index, (block, delta) in enumerate(blocks or [done]):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if batch else "end_turn"}, "usage": usage}
        yield {"type": "message_stop"}

    options = "-p --no-session-persistence --verbose --permission-prompt-tool stdio"
    options += " --input-format stream-json --output-format stream-json"
    with mock_api(reply) as address:
        variables = {
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_SHELL": str(root / "bin/bash"),
            "CLAUDE_CODE_TMPDIR": str(root / "tmp"),
        }
        with session(root, [program, *options.split()], variables) as (send, messages):
            send({"type": "user", "message": {"role": "user", "content": "go"}})
            for message in messages:
                if message["type"] == "result":
                    break
                if message["type"] == "control_request":
                    verdicts[int(message["request"]["tool_use_id"].removeprefix("toolu_"))] = "ask"
                    response = {"subtype": "success", "request_id": message["request_id"]}
                    response["response"] = {"behavior": "deny", "message": "no"}
                    send({"type": "control_response", "response": response})
                if message["type"] == "user":
                    for result in message["message"]["content"]:
                        number = int(result["tool_use_id"].removeprefix("toolu_"))
                        if not result.get("is_error"):
                            verdicts.setdefault(number, "allow")
                        elif "denied" in result["content"] or "was blocked" in result["content"]:
                            verdicts.setdefault(number, "deny")
    return verdicts


def codex(program, root, lines):
    verdicts = {}
    waiting = batches(lines)

    def reply(request):
        for item in request["input"]:
            if item.get("type") == "function_call_output":
                if "Rejected" in item["output"]:
                    verdicts.setdefault(int(item["call_id"]), "deny")
                elif "exited with code" in item["output"]:
                    verdicts.setdefault(int(item["call_id"]), "allow")
        for number, line in next(waiting, []):
            call = {"type": "function_call", "call_id": str(number), "name": "exec_command"}
            yield {"type": "response.output_item.done", "item": call | {"arguments": json.dumps({"cmd": line})}}
        yield {"type": "response.completed", "response": {"id": f"r{len(verdicts)}", "status": "completed"}}

    with mock_api(reply) as address:
        settings = [
            'model="mock"',
            'model_provider="mock"',
            f'model_providers.mock={{name="mock",base_url="{address}/v1"}}',
            'cli_auth_credentials_store="ephemeral"',
            "analytics.enabled=false",
            *(f"features.{name}=false" for name in ("shell_snapshot", "plugins", "daemon_auto_start")),
        ]
        command = [program, *(f"--config={setting}" for setting in settings), "app-server"]
        with session(root, command, {}) as (send, messages):
            send({"id": "hello", "method": "initialize", "params": {"clientInfo": {"name": "mock", "version": "1"}}})
            for message in messages:
                if message.get("method") == "turn/completed" or "error" in message:
                    break
                if message.get("id") == "hello":
                    send({"method": "initialized"})
                    send({"id": "thread", "method": "thread/start", "params": {"ephemeral": True}})
                elif message.get("id") == "thread":
                    turn = {"threadId": message["result"]["thread"]["id"], "input": [{"type": "text", "text": "go"}]}
                    send({"id": "turn", "method": "turn/start", "params": turn})
                elif message.get("method", "").endswith("requestApproval"):
                    verdicts[int(message["params"]["itemId"])] = "ask"
                    send({"id": message["id"], "result": {"decision": "decline"}})
    return verdicts


def gemini(program, root, lines):
    verdicts = {}
    waiting = batches(lines)

    def reply(request):
        for part in request["contents"][-1]["parts"]:
            if result := part.get("functionResponse"):
                error = result["response"].get("error")
                if not error:
                    verdicts[int(result["id"])] = "allow"
                elif "canceled" in error:
                    verdicts[int(result["id"])] = "ask"
                elif "denied" in error or "not found in registry" in error:
                    verdicts[int(result["id"])] = "deny"
        batch = next(waiting, []) if request.get("tools") else []
        calls = [
            {"functionCall": {"id": str(number), "name": "run_shell_command", "args": {"command": line}}}
            for number, line in batch
        ]
        content = {"role": "model", "parts": calls or [{"text": "done"}]}
        yield {"candidates": [{"content": content, "finishReason": "STOP"}]}

    settings_file = root / "home/.gemini/settings.json"
    settings = json.loads(settings_file.read_text())
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    settings["model"] = {"name": "gemini-2.5-pro", "disableLoopDetection": True}
    settings.setdefault("tools", {})["shell"] = {"enableInteractiveShell": False}
    settings_file.write_text(json.dumps(settings))
    with mock_api(reply) as address:
        variables = {
            "GOOGLE_GEMINI_BASE_URL": address,
            "GEMINI_API_KEY": "made-up",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_FORCE_FILE_STORAGE": "true",
            "METADATA_SERVER_DETECTION": "none",
        }
        with session(root, [program, "--acp"], variables) as (send, messages):

            def call(name, method, **params):
                send({"jsonrpc": "2.0", "id": name, "method": method, "params": params})

            call("hello", "initialize", protocolVersion=1, clientCapabilities={})
            for message in messages:
                if message.get("id") == "prompt" or "error" in message:
                    break
                if message.get("id") == "hello":
                    call("session", "session/new", cwd=str(root / "home/proj"), mcpServers=[])
                elif message.get("id") == "session":
                    prompt = [{"type": "text", "text": "go"}]
                    call("prompt", "session/prompt", sessionId=message["result"]["sessionId"], prompt=prompt)
                elif message.get("method") == "session/request_permission":
                    refusal = {"outcome": {"outcome": "selected", "optionId": "cancel"}}
                    send({"jsonrpc": "2.0", "id": message["id"], "result": refusal})
    return verdicts


AGENTS = {"claude": claude, "codex": codex, "gemini": gemini}
