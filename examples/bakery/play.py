from bakery import Bakery

from heurika.policies import Policy

policy, env = Policy.load("policy.safetensors"), Bakery()
observation, _ = env.reset(seed=1)
profit, is_over = 0.0, False
while not is_over:
    observation, reward, is_over, _, _ = env.step(policy(observation, env))
    profit += reward
print(profit)
