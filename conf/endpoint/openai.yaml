# Any OpenAI-compatible endpoint. The key is read from OPENAI_API_KEY.
model: gpt-4o
base_url: null  # OpenAI's own
concurrency: 8
retries: 5
max_requests: 10000  # for one command; cached answers do not count
max_tokens: 400
