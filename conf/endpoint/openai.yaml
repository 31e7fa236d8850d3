# Any OpenAI-compatible endpoint. The key is read from OPENAI_API_KEY.
model: ${..model}
base_url: null  # OpenAI's own
concurrency: 8
retries: 5
max_requests: 10000  # for one command; cached answers do not count, and 0 replays them with no server
max_tokens: ${..max_tokens}
