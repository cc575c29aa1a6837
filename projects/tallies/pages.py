from django.shortcuts import get_object_or_404

from projects.accounts.models import User
from projects.tallies.models import Tally


def tally_for(user: User, pk: int) -> Tally:
    return get_object_or_404(Tally.objects.visible_to(user), pk=pk)
